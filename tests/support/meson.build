support_library = static_library('support', 'support.c',
  include_directories: public_includes, dependencies: cmocka)
support = declare_dependency(
  link_with: support_library, include_directories: '.', dependencies: [cmocka, libm, threads])

# Tests of the public interface link the shared library; tests of a stage, the internal one.
public_test_deps = [support, kiln_dep]
private_test_deps = [support, kiln_internal_dep, declare_dependency(include_directories: private_includes)]

# Keeps the tests out of the user's own cache.
test_env = environment({'KILN_CACHE_DIR': meson.project_build_root() / 'kernel-cache'})

wrapped = []
foreach name : ['malloc', 'calloc', 'realloc', 'posix_memalign', 'strdup', 'strndup', 'free']
  wrapped += '-Wl,--wrap=' + name
endforeach
ledger = declare_dependency(sources: files('ledger.c'), link_args: wrapped)

project('kiln', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=0.61',
  default_options: ['c_std=c11', 'warning_level=2', 'buildtype=debugoptimized'])

cc = meson.get_compiler('c')
python = find_program('python3')

add_project_arguments(
  '-D_GNU_SOURCE',
  '-DKILN_VERSION="@0@"'.format(meson.project_version()),
  # uthash would otherwise exit the application when memory runs out.
  '-DHASH_NONFATAL_OOM=1',
  '-Wshadow', '-Wvla', '-Wstrict-prototypes', '-Wmissing-prototypes',
  language: 'c')

cc.has_header('uthash.h', required: true)
threads = dependency('threads')
libm = cc.find_library('m')
library_deps = [threads, libm, cc.find_library('dl'), dependency('libxxhash')]

public_includes = include_directories('include')
private_includes = include_directories('.', 'src')

library_sources = []
subdir('templates')
subdir('src')
subdir('cache')

libkiln = both_libraries('kiln', library_sources,
  include_directories: [public_includes, private_includes],
  dependencies: library_deps,
  gnu_symbol_visibility: 'hidden',
  version: meson.project_version(),
  install: true)
install_headers('include/kiln.h', 'include/kiln_macros.h')

kiln_dep = declare_dependency(
  link_with: libkiln.get_shared_lib(), include_directories: public_includes)
kiln_static_dep = declare_dependency(
  link_with: libkiln.get_static_lib(), include_directories: public_includes,
  dependencies: library_deps)

subdir('tools/cli')

# The real CUDA headers, which only tests, examples and the benchmark use.
cuda_include = get_option('toolkit_include')
cuda_headers = cuda_include == '' ? disabler() : declare_dependency(
  compile_args: ['-isystem', cuda_include])

cmocka = dependency('cmocka', required: get_option('tests'))
if cmocka.found()
  subdir('tests')
  subdir('examples')
endif
if not get_option('bench').disabled()
  subdir('bench')
endif

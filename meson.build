project('kiln', 'c',
  version: '0.2.0',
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
  # Compiled in, so that users of the libraries need nothing but libc.
  '-DXXH_INLINE_ALL', '-DXXH_NO_INLINE_HINTS=1',
  '-Wshadow', '-Wvla', '-Wstrict-prototypes', '-Wmissing-prototypes',
  language: 'c')

cc.has_header('uthash.h', required: true)
cc.has_header('xxhash.h', required: true)
threads = dependency('threads')
libm = cc.find_library('m')
library_deps = [threads, libm, cc.find_library('dl')]

public_includes = include_directories('include')
private_includes = include_directories('src')

library_sources = []
subdir('templates')
subdir('src')

# Every name is still global here, for the tests of single stages.
libkiln_internal = static_library('kiln-internal', library_sources,
  include_directories: [public_includes, private_includes], dependencies: library_deps,
  gnu_symbol_visibility: 'hidden', pic: true,
  # objcopy, which seals the static library, needs machine code.
  c_args: '-fno-lto')
kiln_internal_dep = declare_dependency(
  link_with: libkiln_internal, include_directories: public_includes, dependencies: library_deps)

# A subproject builds and installs only what its parent links, and a wheel only the Python package.
is_top = not meson.is_subproject() and not get_option('wheel')
is_static = get_option('default_library') == 'static'

symbol_versions = meson.current_source_dir() / 'packaging' / 'kiln.map'
libkiln = shared_library('kiln', link_whole: libkiln_internal, dependencies: library_deps,
  # The CPU's worker threads outlive a dlclose.
  link_args: ['-Wl,--version-script=' + symbol_versions, '-Wl,-z,nodelete'],
  link_depends: symbol_versions, version: meson.project_version(),
  build_by_default: is_top, install: is_top or (meson.is_subproject() and not is_static))
kiln_dep = declare_dependency(link_with: libkiln, include_directories: public_includes)

# One object in which only the public names stay global, so that none clashes with an application's.
joined = custom_target('joined', input: libkiln_internal, output: 'kiln-joined.o',
  command: [cc.cmd_array(), '-r', '-nostdlib', '-Wl,--whole-archive', '@INPUT@', '-o', '@OUTPUT@'])
sealed = custom_target('sealed', input: joined, output: 'kiln.o',
  command: [find_program('objcopy'), '--localize-hidden', '@INPUT@', '@OUTPUT@'])
libkiln_static = static_library('kiln', sealed, pic: true, build_by_default: is_top, install: is_top)
kiln_static_dep = declare_dependency(
  link_with: libkiln_static, include_directories: public_includes, dependencies: library_deps)

meson.override_dependency('kiln', is_static ? kiln_static_dep : kiln_dep)

# Stays so where the Python package is not built.
kiln_extension = disabler()
python_path = meson.current_build_dir() / 'python'
if get_option('wheel') or (is_top and not get_option('python').disabled())
  subdir('python')
endif
if not is_top
  subdir_done()
endif

subdir('tools/cli')
subdir('packaging')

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

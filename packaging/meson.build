install_headers('../include/kiln.h', '../include/kiln_macros.h')
install_data('../LICENSE', install_dir: get_option('datadir') / 'doc' / 'kiln')

import('pkgconfig').generate(name: 'kiln', description: 'GPU kernels from strings, at run time',
  libraries: ['-L${libdir}', '-lkiln'], libraries_private: library_deps)

include_from_lib = run_command(python, '-c', 'import os, sys; print(os.path.relpath(*sys.argv[1:]))',
  get_option('prefix') / get_option('includedir'), get_option('prefix') / get_option('libdir'),
  check: true).stdout().strip()
foreach name : ['kiln-config.cmake', 'kiln-config-version.cmake']
  configure_file(input: name + '.in', output: name, format: 'cmake@',
    configuration: {'version': meson.project_version(),
                    'major': meson.project_version().split('.')[0],
                    'include_from_lib': include_from_lib},
    install_dir: get_option('libdir') / 'cmake' / 'kiln')
endforeach

if meson.can_run_host_binaries()
  custom_target('kiln.1', output: 'kiln.1', capture: true,
    command: [python, files('manual_page.py'), kiln_command],
    install: true, install_dir: get_option('mandir') / 'man1')
endif

strict = ['-Wpedantic', '-Wconversion', '-Wcast-qual']
test('header-c', executable('test_header_c', 'test_header.c',
  c_args: strict, dependencies: [cmocka, kiln_dep]), suite: 'header')

add_languages('cpp', native: false)
test('header-cpp', executable('test_header_cpp',
  configure_file(input: 'test_header.c', output: 'test_header.cpp', copy: true),
  cpp_args: strict, override_options: 'cpp_std=c++11', dependencies: [cmocka, kiln_dep]),
  suite: 'header')

# Each program compares its results with plain C, and fails where they differ.
foreach name : ['complex_grid', 'opencl_table']
  test('examples-' + name,
    executable(name, name + '.c', include_directories: '../programs', dependencies: [kiln_dep, libm]),
    env: test_env, suite: 'examples', timeout: 300)
endforeach

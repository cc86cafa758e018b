# Each program compares its results with plain C, and fails where they differ.
foreach name : ['equal', 'fresnel', 'complex_dot', 'copy_if', 'unique']
  test('basics-' + name, executable(name, name + '.c', dependencies: [kiln_dep, libm]),
    env: test_env, suite: 'examples', timeout: 300)
endforeach

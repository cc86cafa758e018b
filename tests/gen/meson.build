foreach name : ['template', 'opening', 'errors', 'dump']
  test('gen-' + name, executable('gen_' + name, 'test_' + name + '.c', dependencies: private_test_deps),
    env: test_env, suite: 'gen', timeout: 600)
endforeach

test('base', executable('test_base', 'test_base.c', dependencies: private_test_deps),
  env: test_env, suite: 'base', timeout: 120)

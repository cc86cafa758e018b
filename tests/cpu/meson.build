# The cache's tests use it too.
sandbox = declare_dependency(include_directories: '.',
  link_with: static_library('sandbox', 'sandbox.c',
    include_directories: public_includes, dependencies: support))

foreach subject : ['compiler', 'guest']
  test('cpu-' + subject,
    executable('test_' + subject, 'test_@0@.c'.format(subject),
      dependencies: [sandbox, public_test_deps]),
    env: test_env, suite: 'cpu', timeout: 600)
endforeach

test('cpu-pool', executable('test_pool', 'test_pool.c', dependencies: [sandbox, private_test_deps]),
  env: test_env, suite: ['cpu', 'threads'], timeout: 600)

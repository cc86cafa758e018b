foreach subject : ['disk', 'key', 'memory', 'processes', 'queue', 'threads']
  test('cache-' + subject,
    executable('test_' + subject, 'test_@0@.c'.format(subject),
      include_directories: private_includes, dependencies: [sandbox, public_test_deps]),
    env: test_env, suite: subject == 'threads' ? ['cache', 'threads'] : 'cache', timeout: 600)
endforeach

test('cache-allocations',
  executable('test_allocations', 'test_allocations.c',
    dependencies: [ledger, sandbox, private_test_deps]),
  env: test_env, suite: 'cache', timeout: 1200)

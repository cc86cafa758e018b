foreach subject : ['disk', 'key', 'memory', 'processes', 'queue', 'threads']
  test('cache-' + subject,
    executable('test_' + subject, 'test_@0@.c'.format(subject),
      include_directories: private_includes, dependencies: [sandbox, public_test_deps]),
    env: test_env, timeout: 600,
    suite: subject in ['memory', 'threads'] ? ['cache', 'threads'] : 'cache')
endforeach

test('cache-allocations',
  executable('test_allocations', 'test_allocations.c',
    dependencies: [ledger, sandbox, private_test_deps]),
  env: test_env, suite: 'cache', timeout: 1200)

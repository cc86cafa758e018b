foreach subject : ['disk', 'key', 'memory', 'processes', 'queue', 'threads']
  test('cache-' + subject,
    executable('test_' + subject, 'test_@0@.c'.format(subject),
      include_directories: private_includes, dependencies: [sandbox, public_test_deps]),
    env: test_env, suite: subject == 'threads' ? ['cache', 'threads'] : 'cache', timeout: 600)
endforeach

wrapped = []
foreach name : ['malloc', 'calloc', 'realloc', 'posix_memalign', 'strdup', 'strndup', 'free']
  wrapped += '-Wl,--wrap=' + name
endforeach
test('cache-allocations',
  executable('test_allocations', 'test_allocations.c', 'ledger.c',
    link_args: wrapped, dependencies: [sandbox, private_test_deps]),
  env: test_env, suite: 'cache', timeout: 1200)

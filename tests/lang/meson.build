parsed = static_library('parsed', 'parsed.c', dependencies: private_test_deps)

foreach subject : ['headers', 'program', 'signature', 'text', 'usage']
  test('lang-' + subject,
    executable('test_' + subject, 'test_@0@.c'.format(subject),
      link_with: parsed, dependencies: private_test_deps),
    env: test_env, suite: 'lang', timeout: 300)
endforeach

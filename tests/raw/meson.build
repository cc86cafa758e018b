raw_support = static_library('raw_support', 'raw.c', dependencies: public_test_deps)

foreach name : ['arguments', 'constants', 'launch', 'opencl', 'sources']
  test('raw-' + name,
    executable('raw_' + name, 'test_' + name + '.c', link_with: raw_support,
      dependencies: public_test_deps),
    env: test_env, suite: name == 'constants' ? ['raw', 'threads'] : 'raw', timeout: 600)
endforeach

foreach subject : ['calls', 'plans', 'text', 'gpu_code']
  test('expr-' + subject,
    executable('test_' + subject, 'test_@0@.c'.format(subject),
      link_with: kernel_test_library, dependencies: public_test_deps),
    env: test_env, suite: subject == 'calls' ? ['expr', 'threads'] : 'expr', timeout: 600)
endforeach

oracle_env = binding_env
oracle_env.set('PYTHONPATH', meson.project_source_root() / 'tests' / 'array')
foreach subject : ['dtypes', 'functions', 'folds', 'random']
  test('expr-' + subject, python, args: [files('test_@0@.py'.format(subject)), '--verbose'],
    depends: libkiln, env: oracle_env, suite: 'expr', timeout: 1800)
endforeach

# On a GPU each class of widths is a compile, so these come in parts that run side by side.
foreach dtype : ['float32', 'bfloat16', 'complex64']
  test('expr-variance-' + dtype, python,
    args: [files('test_variance.py'), '--verbose', 'Variance.test_' + dtype],
    depends: libkiln, env: oracle_env, suite: 'expr', timeout: 1800)
endforeach

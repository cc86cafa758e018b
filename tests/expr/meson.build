foreach subject : ['calls', 'plans', 'text', 'gpu_code']
  test('expr-' + subject,
    executable('test_' + subject, 'test_@0@.c'.format(subject),
      link_with: kernel_test_library, dependencies: public_test_deps),
    env: test_env, suite: subject == 'calls' ? ['expr', 'threads'] : 'expr', timeout: 600)
endforeach

oracle_env = binding_env
oracle_env.set('PYTHONPATH', meson.project_source_root() / 'tests' / 'array')
scripts = {'dtypes': [], 'functions': [], 'folds': [], 'random': []}
# On a GPU each class of widths is a compile, so these come in parts that run side by side.
scripts += {
  'variance': ['test_float32', 'test_bfloat16', 'test_complex64'],
  'rows': ['Counting.test_float32', 'Counting.test_float16', 'Counting.test_bfloat16',
           'Counting.test_float64', 'Softmax.test_float32', 'Softmax.test_float16',
           'Softmax.test_bfloat16', 'Softmax.test_float64', 'LogSumExp', 'LayerNorm', 'Quantised',
           'RmsNorm', 'Range', 'Columns', 'Others'],
}
foreach subject, parts : scripts
  foreach part : parts.length() > 0 ? parts : ['']
    suffix = part == '' ? '' : '-' + part.replace('test_', '').replace('.', '-').to_lower()
    test('expr-' + subject + suffix, python,
      args: [files('test_@0@.py'.format(subject)), '--verbose', part == '' ? [] : ['-k', part]],
      depends: libkiln, env: oracle_env, suite: 'expr', timeout: 1800)
  endforeach
endforeach

foreach subject : ['calls', 'plans', 'schedule', 'text', 'gpu_code']
  test('expr-' + subject,
    executable('test_' + subject, 'test_@0@.c'.format(subject),
      link_with: kernel_test_library, dependencies: public_test_deps),
    env: test_env, suite: subject == 'calls' ? ['expr', 'threads'] : 'expr', timeout: 600)
endforeach

scripts = {'dtypes': [], 'functions': [], 'folds': [], 'random': [], 'results': []}
# These compile many kernels, the more so on a GPU, so their parts run side by side.
scripts += {
  'views': ['Subscripts', 'Functions', 'Operands', 'Settings', 'Refusals'],
  'programs': ['test_rows', 'test_crossed', 'test_nested', 'test_views', 'test_shapes'],
  'sorts': ['Sorts', 'Lookups', 'Masks', 'Refusals'],
  'shifts': ['Rolls', 'Joins', 'Pads', 'Takes'],
  'tiles': ['Transposes', 'Bands', 'Lines'],
  'bins': ['Counts', 'Histograms', 'Refusals'],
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
      depends: python_package, env: package_env, suite: 'expr', timeout: 1800)
  endforeach
endforeach

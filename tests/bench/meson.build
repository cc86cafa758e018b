test('bench-report', python, args: ['-B', files('test_report.py'), files('../../bench/run.py')],
  suite: 'bench', timeout: 300)

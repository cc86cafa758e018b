subdir('support')

foreach area : ['header', 'base', 'lang', 'gen', 'prelude', 'kernels', 'array', 'expr', 'raw', 'cuda', 'cpu',
                'cache', 'cli', 'fuzz', 'docs', 'package', 'bench']
  subdir(area)
endforeach

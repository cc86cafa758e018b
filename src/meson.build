foreach stage : ['base', 'lang', 'gen', 'backend/cuda', 'backend/cpu', 'queue', 'array', 'plan',
                 'run', 'expr', 'raw']
  subdir(stage)
endforeach

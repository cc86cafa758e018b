library_sources += files('bind.c', 'items.c', 'kernel.c', 'launch.c', 'opencl.c', 'outline.c',
  'reach.c', 'source.c')

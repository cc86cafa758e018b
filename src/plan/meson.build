library_sources += files('bind.c', 'layout_cpu.c', 'layout_cuda.c', 'layout_cuda_map.c',
  'operands.c', 'overlap.c', 'pack.c', 'packs.c', 'shape.c', 'space.c', 'tuning.c')

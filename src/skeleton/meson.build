library_sources += files('arguments.c', 'cpu.c', 'cuda.c', 'cuda_map.c', 'cuda_reduce.c',
  'cuda_resident.c', 'cuda_scan.c', 'generate.c', 'packs.c')

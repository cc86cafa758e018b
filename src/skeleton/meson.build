library_sources += files('arguments.c', 'cpu.c', 'cpu_ranks.c', 'cuda.c', 'cuda_bands.c', 'cuda_bins.c',
  'cuda_map.c', 'cuda_reduce.c', 'cuda_resident.c', 'cuda_scan.c', 'cuda_select.c',
  'cuda_sort.c', 'cuda_tiles.c', 'generate.c', 'layout_keys.c', 'packs.c', 'sort.c')

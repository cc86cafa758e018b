library_sources += files(
  'kernel.c', 'launch.c', 'program_kernel.c', 'repeat.c', 'scratch.c', 'watch.c')

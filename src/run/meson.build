library_sources += files(
  'argument.c', 'kernel.c', 'launch.c', 'program_kernel.c', 'repeat.c', 'scratch.c', 'watch.c')

library_sources += files('compiler.c', 'cpu.c', 'flags.c', 'module.c', 'pool.c', 'process.c')

library_sources += files('build.c', 'disk.c', 'entry.c', 'files.c', 'folder.c', 'memory.c')

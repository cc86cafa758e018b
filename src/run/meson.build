library_sources += files('argument.c', 'kernel.c')

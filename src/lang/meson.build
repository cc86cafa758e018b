library_sources += files('caret.c')

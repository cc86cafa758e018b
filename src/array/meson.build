library_sources += files('assign.c', 'builtin.c', 'decimal.c', 'fill.c', 'format.c', 'layout.c',
  'reshape.c', 'slice.c', 'storage.c', 'transfer.c')

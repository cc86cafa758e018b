library_sources += files('facts.c', 'opening.c', 'scope.c', 'source.c', 'template.c')
if import('fs').exists('generate.c')
  library_sources += files('generate.c')
endif

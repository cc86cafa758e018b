library_sources += files('calls.c', 'element.c', 'execute.c', 'expression.c', 'folds.c', 'function.c',
  'gather.c', 'gather_shapes.c', 'groups.c', 'indexing.c', 'inputs.c', 'launch_cache.c', 'lists.c', 
  'loops.c', 'lower.c',
  'names.c', 'number.c', 'options.c', 'overlap.c', 'parse.c', 'planning.c', 'rewrite.c',
  'schedule.c', 'shapes.c', 'statements.c', 'steps.c', 'subscripts.c', 'token.c', 'tree.c',
  'types.c', 'values.c', 'views.c')

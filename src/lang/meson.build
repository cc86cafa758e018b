library_sources += files(
  'access.c', 'aliases.c', 'brackets.c', 'caret.c', 'declarations.c', 'expand.c', 'includes.c', 'lexer.c',
  'macros.c', 'names.c', 'program.c', 'reader.c', 'scopes.c', 'settings.c', 'signature.c', 'stand_ins.c',
  'tokens.c', 'types.c', 'unit.c', 'usage.c')

# Linked statically, so that it runs wherever it is copied or installed.
kiln_command = executable('kiln',
  'arguments.c', 'call.c', 'command.c', 'emit.c', 'expression.c', 'fail.c', 'grammar.c',
  'help.c', 'interrupt.c', 'kernel.c', 'main.c', 'names.c', 'outputs.c', 'queues.c', 'value.c',
  'words.c',
  dependencies: kiln_static_dep, install: true)

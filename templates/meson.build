template_files = files('common/closing.cu', 'common/cpu_faults.cu', 'common/facts.cu',
  'common/opening.cu', 'common/preamble.cu', 'common/prelude.cu')
subdir('prelude')
subdir('kernels')
subdir('expr')
subdir('raw')

library_sources += custom_target('embedded_templates',
  input: template_files,
  output: 'embedded.c',
  depend_files: files('../tools/embed.py'),
  command: [python, files('../tools/embed.py'), '@OUTPUT@', meson.current_source_dir(), '@INPUT@'])

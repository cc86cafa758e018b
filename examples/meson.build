subdir('embedding')
subdir('programs')

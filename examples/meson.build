subdir('basics')
subdir('embedding')
subdir('programs')
subdir('raw')

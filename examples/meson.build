subdir('basics')
subdir('embedding')
subdir('programs')

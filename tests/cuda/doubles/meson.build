# In a folder of their own, where no test finds them by accident.
cuda_doubles = [
  shared_library('cuda', 'driver/books.c', 'driver/contexts.c', 'driver/entries.c',
    'driver/memory.c', 'driver/modules.c', 'driver/streams.c',
    soversion: '1', dependencies: [cuda_headers, threads]),
  shared_module('nvrtc', 'compiler.c', dependencies: [cuda_headers, library_deps]),
]

template_files += files('cpu_entry.cu', 'kernel.cu', 'prelude/opencl.cuh',
  'prelude/opencl_atomics.cuh', 'prelude/opencl_complex.cuh', 'prelude/opencl_math.cuh',
  'prelude/opencl_vectors.cuh', 'prelude/raw_threads.cuh')

# Nothing here is built by default: ninja bench/kiln-bench-gpu.
bench_common = files('kernels.c', 'report.c')

nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: get_option('bench'))
if nvcc.found()
  toolkit = import('fs').parent(import('fs').parent(nvcc.full_path()))
  gpu_libraries = [threads, libm, cc.find_library('dl'), cc.find_library('rt'),
    cc.find_library('stdc++', required: get_option('bench')),
    cc.find_library('cudart_static', dirs: [toolkit / 'lib64', toolkit / 'lib'],
      required: get_option('bench'))]

  gpu_objects = []
  foreach unit : ['cub_reduce', 'cub_scan', 'cub_transform', 'first_call', 'latency', 'main',
                  'race', 'reference', 'throughput', 'workloads']
    gpu_objects += custom_target(unit + '.o',
      input: 'gpu' / unit + '.cu', output: unit + '.o', depfile: unit + '.d',
      command: [nvcc, '-std=c++17', '-O3', '-arch=sm_90', '--extended-lambda',
                '-Xcompiler=-Wall,-fPIC', '-I', meson.project_source_root() / 'include',
                '-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@'])
  endforeach
  executable('kiln-bench-gpu', gpu_objects, bench_common,
    dependencies: [kiln_dep, gpu_libraries], build_by_default: false)
endif

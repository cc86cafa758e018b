foreach name : ['stream', 'graph']
  test('embedding_' + name, python,
    args: [files('test_embedding.py'), name,
           executable(name, name + '.c', dependencies: [kiln_dep, cuda_runtime])],
    env: test_env, suite: 'cuda', timeout: 300)
endforeach

# The test builds this one with the mpicc that goes with the mpirun it finds.
sanitizers = get_option('b_sanitize')
test('embedding_mpi', python,
  args: [files('test_embedding.py'), 'mpi', libkiln.get_shared_lib(),
         sanitizers == 'none' ? [] : '-fsanitize=' + sanitizers],
  env: test_env, suite: 'cuda', timeout: 300)

mpi = dependency('mpi', language: 'c', required: false, disabler: true, include_type: 'system')
executable('mpi_pi', 'mpi_pi.c', dependencies: [kiln_dep, mpi])

foreach name : ['pycuda', 'cupy', 'pyopencl']
  test('porting-' + name,
    executable('porting_' + name, 'test_' + name + '.c', dependencies: public_test_deps),
    env: test_env, suite: 'porting', timeout: 600)
endforeach

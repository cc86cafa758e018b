# The package is laid out in this folder of the build too, for the tests and the benchmark.
is_wheel = get_option('wheel')
interpreter = is_wheel ? import('python').find_installation(pure: false) : python
python_include = run_command(interpreter, '-c',
  'import sysconfig; print(sysconfig.get_path("include"))', check: true).stdout().strip()
# The limited API has had buffers since 3.11. One build serves that and all later versions.
python_args = ['-isystem', python_include, '-DPy_LIMITED_API=0x030B0000']
# Meson would remember a failed compile even once the headers are installed, so look for them first.
if not (import('fs').exists(python_include / 'Python.h') and
        cc.has_header_symbol('Python.h', 'PyObject_GetBuffer', args: python_args))
  assert(not is_wheel and not get_option('python').enabled(),
    'the Python package needs the headers of Python 3.11 or later')
  subdir_done()
endif

extension_sources = files('src/bind.c', 'src/borrowed.c', 'src/call.c', 'src/dlpack.c',
  'src/fields.c', 'src/handle.c', 'src/handle_makers.c', 'src/interpreter.c', 'src/kernel.c',
  'src/module.c', 'src/operand.c', 'src/queue.c', 'src/results.c')
subdir('kiln')

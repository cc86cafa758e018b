# With -Dfuzz=true each target is a libFuzzer program that needs only libc to run:
#   tests/fuzz/fuzz_npy -max_total_time=600 NEW_FOLDER SOURCE/tests/fuzz/seeds/npy
# Otherwise it replays its seeds.
fuzz_includes = [public_includes, private_includes]

if get_option('fuzz')
  assert(cc.get_id() == 'clang', 'the fuzz targets need clang: set CC=clang')
  fuzz_flags = ['-fsanitize=address,undefined', '-fno-sanitize-recover=all']
  fuzz_dep = declare_dependency(
    link_with: static_library('kiln_fuzz', library_sources,
      c_args: fuzz_flags + '-fsanitize=fuzzer-no-link',
      include_directories: fuzz_includes, dependencies: [threads]),
    compile_args: fuzz_flags + '-fsanitize=fuzzer-no-link',
    link_args: fuzz_flags + ['-fsanitize=fuzzer', '-static-libstdc++', '-static-libgcc'],
    dependencies: [threads, libm, cc.find_library('dl')])
else
  fuzz_dep = declare_dependency(sources: files('replay.c'), dependencies: kiln_internal_dep)
endif

foreach name : ['program', 'expression', 'literal', 'npy', 'entry']
  target = executable('fuzz_' + name, 'fuzz_' + name + '.c', 'fuzz.c', 'generate.c',
    include_directories: fuzz_includes, dependencies: fuzz_dep)
  # libFuzzer adds what it finds to its first folder, which must not be the seeds.
  found = meson.current_build_dir() / name + '-corpus'
  options = []
  if get_option('fuzz')
    run_command('mkdir', '-p', found, check: true)
    options = ['-seed=1', '-runs=20000', '-timeout=60', found]
  endif
  test('fuzz-' + name, target, args: options + [meson.current_source_dir() / 'seeds' / name],
    env: test_env, suite: 'fuzz', timeout: 600)
endforeach

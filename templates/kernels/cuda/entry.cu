} // namespace kiln

extern "C" __global__ void __launch_bounds__(kiln::THREADS${occupancy?, ${occupancy}}) ${cluster?__cluster_dims__(${cluster}, 1, 1) }${name}(
%if indirect
    const kiln::Arguments *pointer) {
    const kiln::Arguments &args = *pointer;
%else
#if __CUDA_ARCH__ >= 700
    __grid_constant__
#endif
    const kiln::Arguments args) {
%end
%if overlaps
#if __CUDA_ARCH__ >= 900
    // Programmatic dependent launch: the next kernel may be set up while this one runs. In turn,
    // this one reads and writes nothing until the kernel before it is done.
    asm volatile("griddepcontrol.launch_dependents;");
%if prefetches_early
    kiln::prefetch(args);
%end
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
%end
%if tests_operator
    if (blockIdx.x == 0 && threadIdx.x == 0)
        kiln::test_operator(args);
%end
    kiln::run(args);
}

%# Rows so short that a warp would reach memory in scraps. A block copies its rows to shared memory in
%# whole packs, each thread works on rows of its own there, and the block copies the results out.
constexpr int STAGED = THREADS * ROWS * UNROLL * LANES; // positions of a block

template <class T> struct Staged {
    static constexpr int PER_PACK = 16 / sizeof(T), PACKS = STAGED / PER_PACK;
    Words<16> packs[PACKS];

    static KILN_INLINE void copy(T *to, const T *from, int count) {
        if (count == STAGED) {
            Words<16> moved[(PACKS + THREADS - 1) / THREADS];
            #pragma unroll
            for (int k = 0; k < PACKS; k += THREADS)
                if (k + threadIdx.x < PACKS)
                    moved[k / THREADS] = ((const Words<16> *)from)[k + threadIdx.x];
            #pragma unroll
            for (int k = 0; k < PACKS; k += THREADS)
                if (k + threadIdx.x < PACKS)
                    ((Words<16> *)to)[k + threadIdx.x] = moved[k / THREADS];
            return;
        }
        #pragma unroll 1
        for (int k = threadIdx.x; k < count; k += THREADS)
            to[k] = from[k];
    }
};

%for map_stage
KILN_INLINE void run(const Arguments &args) {
    const index first = blockIdx.x * index(STAGED), left = args.geometry.rows * args.geometry.length - first;
    const int count = left < STAGED ? left : STAGED;
    prefetch_ahead(args);
    Arguments staged = args;
    %for operands
        %if is_staged
    __shared__ Staged<${stored}> ${name}_;
    staged.${field}.data = (${stored} *)&${name}_ - first;
            %if !written
    ${name}_.copy((${stored} *)&${name}_, args.${field}.data + first, count);
            %end
        %end
    %end
    __syncthreads();
    run_rows(staged);
    __syncthreads();
    %for operands
        %if is_staged
            %if written
    ${name}_.copy(args.${field}.data + first, (${stored} *)&${name}_, count);
            %end
        %end
    %end
}
%end

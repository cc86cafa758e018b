%# A sort that keeps only a few places. A warp reads its share of a row once, and lists what precedes
%# the worst of its best so far. Whenever the list is full it is sorted and cut short. The best of a
%# row's warps are the input of another launch, until one warp is left for each row.
%include kernels/user_code.cu
constexpr int THREADS = ${threads}, UNROLL = ${unroll};

// A row has `count` inputs, and `splits` warps that take a `share` each. A list has room for
// `capacity`. `from` and `to` are offsets in the buffers; the first launch has -1 for `from`.
%include kernels/geometry.cuh

%include kernels/stages.cu
%include kernels/cuda/warp.cuh
%include kernels/candidate.cuh
extern __shared__ Candidate lists[];

// A bitonic sort by one warp, of a list that it pads to a power of two.
static KILN_OUTLINE void sort_list(int start, int count) {
    Candidate *list = lists + start;
    const int lane = threadIdx.x % WARP, size = count > 1 ? 1 << (32 - __clz(count - 1)) : 1;
    for (int k = count + lane; k < size; k += WARP)
        list[k] = Candidate::last();
    __syncwarp();
    for (int span = 2; span <= size; span *= 2)
        for (int gap = span / 2; gap > 0; gap /= 2) {
            #pragma unroll 1
            for (int pair = lane; pair < size / 2; pair += WARP) {
                const int low = 2 * pair - (pair & (gap - 1));
                const Candidate one = list[low], other = list[low + gap];
                if (other.precedes(one) == !(low & span))
                    list[low] = other, list[low + gap] = one;
            }
            __syncwarp();
        }
}

struct List {
    int start, capacity, limit, count = 0;
    Candidate bound = Candidate::last();

    KILN_INLINE void offer(Candidate candidate) {
        unsigned wanted = __ballot_sync(~0u, candidate.precedes(bound));
        if (!wanted)
            return;
        if (count + __popc(wanted) > capacity) {
            sort_list(start, count);
            bound = lists[start + (count = limit) - 1];
            wanted = __ballot_sync(~0u, candidate.precedes(bound));
        }
        if (const int lane = threadIdx.x % WARP; wanted >> lane & 1)
            lists[start + count + __popc(wanted & ((1u << lane) - 1))] = candidate;
        count += __popc(wanted);
    }

    // Takes UNROLL elements for each lane, of which the first `left` are there.
    template <bool IS_WHOLE> KILN_INLINE void offer_elements(const Arguments &args, index position, Index j, int left) {
        Map<1> elements[UNROLL];
        #pragma unroll
        for (int u = 0; u < UNROLL; u++)
            if (IS_WHOLE || u * WARP < left)
                elements[u].load(args, position + u * WARP);
        Code codes[UNROLL], least = Code(-1);
        #pragma unroll
        for (int u = 0; u < UNROLL; u++) {
            codes[u] = Code(-1);
            if (IS_WHOLE || u * WARP < left) {
                codes[u] = code_of(bits_of(elements[u].key(args, 0)));
                elements[u].store(args);
            }
            least = codes[u] < least ? codes[u] : least;
        }
        if (!__any_sync(~0u, Candidate{j, least}.precedes(bound)))
            return;
        #pragma unroll
        for (int u = 0; u < UNROLL; u++)
            offer({IS_WHOLE || u * WARP < left ? j + u * WARP : Index(-1), codes[u]});
    }
};

KILN_INLINE void run(const Arguments &args) {
    const Geometry &geometry = args.geometry;
    const int lane = threadIdx.x % WARP, limit = geometry.limit;
    const index warp = blockIdx.x * index(THREADS / WARP) + threadIdx.x / WARP, row = geometry.splits.quotient(warp);
    if (row >= geometry.rows)
        return;
    index first = (warp - row * geometry.splits.value) * geometry.share;
    const index end = first + geometry.share < geometry.count ? first + geometry.share : geometry.count;
    List list = {int(threadIdx.x / WARP * geometry.capacity), int(geometry.capacity), limit};
    if (geometry.from < 0) {
        #pragma unroll 1
        for (; first + WARP * UNROLL <= end; first += WARP * UNROLL)
            list.offer_elements<true>(args, row * geometry.count + first + lane, first + lane, 0);
        if (first < end)
            list.offer_elements<false>(args, row * geometry.count + first + lane, first + lane, int(end - first) - lane);
    } else {
        constexpr int BATCH = 4;
        const Candidate *from = (const Candidate *)(args.buffers + geometry.from) + row * geometry.count + lane;
        #pragma unroll 1
        for (; first < end; first += WARP * BATCH) {
            Candidate batch[BATCH];
            #pragma unroll
            for (int b = 0; b < BATCH; b++)
                batch[b] = first + b * WARP + lane < end ? from[first + b * WARP] : Candidate::last();
            #pragma unroll
            for (int b = 0; b < BATCH; b++)
                list.offer(batch[b]);
        }
    }
    sort_list(list.start, list.count);
    #pragma unroll 1
    for (int rank = lane; rank < limit; rank += WARP)
        if (geometry.splits.value == 1)
            lists[list.start + rank].post(args, row, rank);
        else
            ((Candidate *)(args.buffers + geometry.to))[warp * limit + rank] = rank < list.count ? lists[list.start + rank] : Candidate::last();
}
%include kernels/cuda/entry.cu

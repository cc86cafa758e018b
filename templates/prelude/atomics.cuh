%# overloads: atomicAdd atomicSub atomicMin atomicMax atomicExch atomicCAS atomicAnd atomicOr
%# overloads: atomicXor atomicInc atomicDec
%# needs: promotion
// Atomics for every element type. Like CUDA's, they are relaxed and return the old value.
namespace kiln {
template <int bytes> struct WordOf;
template <> struct WordOf<1> : Exactly<unsigned char> {};
template <> struct WordOf<2> : Exactly<unsigned short> {};
template <> struct WordOf<4> : Exactly<unsigned> {};
template <> struct WordOf<8> : Exactly<unsigned long long> {};
template <class T> using WordFor = typename WordOf<sizeof(T)>::type;

template <class T> constexpr bool is_whole = false;
template <> constexpr bool is_whole<int> = true;
template <> constexpr bool is_whole<unsigned> = true;
template <> constexpr bool is_whole<long> = true;
template <> constexpr bool is_whole<unsigned long> = true;
template <> constexpr bool is_whole<long long> = true;
template <> constexpr bool is_whole<unsigned long long> = true;

%if cuda
template <class W> KILN_INLINE W swap_if(W *at, W expected, W desired) {
    if constexpr (sizeof(W) >= 4) {
        return ::atomicCAS(at, expected, desired);
#if __CUDA_ARCH__ >= 700
    } else if constexpr (sizeof(W) == 2) {
        return ::atomicCAS(at, expected, desired);
#endif
    } else {
        unsigned offset = size_t(at) & 3, *around = (unsigned *)((char *)at - offset);
        unsigned shift = 8 * offset, seen = *(volatile unsigned *)around, assumed;
        do {
            assumed = seen;
            if (W(seen >> shift) != expected) break;
            seen = ::atomicCAS(around, assumed, assumed ^ unsigned(expected ^ desired) << shift);
        } while (seen != assumed);
        return W(seen >> shift);
    }
}
%else
template <class W> KILN_INLINE W swap_if(W *at, W expected, W desired) {
    __atomic_compare_exchange_n(at, &expected, desired, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    return expected;
}
%end

template <class T, class Change> KILN_INLINE T update_atomically(T *at, Change change) {
    typedef WordFor<T> W;
    W seen = ${cuda?*(volatile W *)at}${cpu?__atomic_load_n((W *)at, __ATOMIC_RELAXED)}, assumed;
    do {
        assumed = seen;
        W desired = bit_cast<W>(T(change(bit_cast<T>(assumed))));
        if (desired != assumed) seen = swap_if((W *)at, assumed, desired);
    } while (seen != assumed);
    return bit_cast<T>(seen);
}
} // namespace kiln

// `instruction` serves integers of 32 and 64 bits, and a loop that stores `result` the rest.
#define KILN_ATOMIC(name, instruction, result) \
    template <class T> KILN_INLINE T name(T *at, kiln::Undeduced<T> value) { \
        if constexpr (kiln::is_whole<T>) return instruction; \
        else return kiln::update_atomically(at, [=](T old) { return result; }); \
    }
%if cuda
#define KILN_ON_WORD(name, value) ::name((kiln::WordFor<T> *)at, kiln::WordFor<T>(value))
#define KILN_IN_ORDER(name) \
    T(-1) < T(1) ? T(::name((long long *)at, (long long)value)) : T(KILN_ON_WORD(name, value))
KILN_ATOMIC(atomicAdd, KILN_ON_WORD(atomicAdd, value), old + value)
KILN_ATOMIC(atomicSub, KILN_ON_WORD(atomicAdd, 0ULL - value), old - value)
KILN_ATOMIC(atomicAnd, KILN_ON_WORD(atomicAnd, value), old & value)
KILN_ATOMIC(atomicOr, KILN_ON_WORD(atomicOr, value), old | value)
KILN_ATOMIC(atomicXor, KILN_ON_WORD(atomicXor, value), old ^ value)
KILN_ATOMIC(atomicExch, KILN_ON_WORD(atomicExch, value), value)
// CUDA's own overloads take the 32-bit integers.
KILN_ATOMIC(atomicMin, KILN_IN_ORDER(atomicMin), value < old || old != old ? value : old)
KILN_ATOMIC(atomicMax, KILN_IN_ORDER(atomicMax), value > old || old != old ? value : old)
%else
KILN_ATOMIC(atomicAdd, __atomic_fetch_add(at, value, __ATOMIC_RELAXED), old + value)
KILN_ATOMIC(atomicSub, __atomic_fetch_sub(at, value, __ATOMIC_RELAXED), old - value)
KILN_ATOMIC(atomicAnd, __atomic_fetch_and(at, value, __ATOMIC_RELAXED), old & value)
KILN_ATOMIC(atomicOr, __atomic_fetch_or(at, value, __ATOMIC_RELAXED), old | value)
KILN_ATOMIC(atomicXor, __atomic_fetch_xor(at, value, __ATOMIC_RELAXED), old ^ value)
KILN_ATOMIC(atomicExch, __atomic_exchange_n(at, value, __ATOMIC_RELAXED), value)
#define KILN_ATOMIC_LOOP(name, result) \
    template <class T> KILN_INLINE T name(T *at, kiln::Undeduced<T> value) { \
        return kiln::update_atomically(at, [=](T old) { return result; }); \
    }
KILN_ATOMIC_LOOP(atomicMin, value < old || old != old ? value : old)
KILN_ATOMIC_LOOP(atomicMax, value > old || old != old ? value : old)
KILN_ATOMIC_LOOP(atomicInc, old >= value ? 0 : old + 1)
KILN_ATOMIC_LOOP(atomicDec, old == 0 || old > value ? value : old - 1)
%end

template <class T>
KILN_INLINE T atomicCAS(T *at, kiln::Undeduced<T> expected, kiln::Undeduced<T> desired) {
    typedef kiln::WordFor<T> W;
    return kiln::bit_cast<T>(
        kiln::swap_if((W *)at, kiln::bit_cast<W>(expected), kiln::bit_cast<W>(desired)));
}

// Each part is added atomically, but not the two together.
template <class T, class X>
KILN_INLINE kiln::Complex<T> atomicAdd(kiln::Complex<T> *at, X value) {
    kiln::Complex<T> z = value;
    return {::atomicAdd(&at->x, z.x), ::atomicAdd(&at->y, z.y)};
}

// The types in which mixed arguments meet. None of them exists for what is no real number.
namespace kiln {
template <class T> struct Complex;

template <class T> struct Exactly {
    typedef T type;
};
template <class T> using Undeduced = typename Exactly<T>::type;

__device__ int promoted(int);
__device__ unsigned promoted(unsigned);
__device__ long promoted(long);
__device__ unsigned long promoted(unsigned long);
__device__ long long promoted(long long);
__device__ unsigned long long promoted(unsigned long long);
__device__ float promoted(float);
__device__ double promoted(double);
%if cpu
double promoted(long double);
%end
template <class T> __device__ T &some();
template <class T> using Promoted = decltype(kiln::promoted(some<T>()));
template <class A, class B> using Common = decltype(Promoted<A>() + Promoted<B>());

template <class T> struct FloatingOf : Exactly<double> {};
template <> struct FloatingOf<float> : Exactly<float> {};
template <class A, class B = A> using Floating = typename FloatingOf<Common<A, B>>::type;
} // namespace kiln

// A function with a trailing pack, always empty, yields to any template that the user writes.
#define KILN_PROMOTING(...) template <__VA_ARGS__, class... None> KILN_INLINE
#define KILN_ALSO_IN_STD(name) namespace std { using ::name; }

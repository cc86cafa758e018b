%# provides: restrict _Bool _Static_assert _Alignas _Alignof offsetof
#define restrict __restrict__
#define _Bool bool
#define _Static_assert static_assert
#define _Alignas alignas
#define _Alignof alignof
#ifndef offsetof
%if cuda
#define offsetof(type, member) ((size_t)&((type *)0)->member)
%else
#define offsetof(type, member) __builtin_offsetof(type, member)
%end
#endif

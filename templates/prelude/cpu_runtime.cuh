%# What NVRTC has built in of the C library.
%# provides: printf malloc free memcpy memset assert
%# only: cpu
extern "C" {
int printf(const char *, ...);
void *malloc(size_t) noexcept, free(void *) noexcept;
void *memcpy(void *, const void *, size_t) noexcept, *memset(void *, int, size_t) noexcept;
}
#include <assert.h>

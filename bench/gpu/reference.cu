#include "reference.h"

#include <cuda_fp16.h>

namespace {

constexpr double element_tolerance = 1e-6;
constexpr double sum_tolerance = 1e-5;
// Wide enough for a peer that adds 16384 floats one after another.
constexpr double line_tolerance = 5e-5;
constexpr double half_tolerance = 1e-3;
constexpr uint8_t planted_byte = 250;
constexpr float planted_float = 2;

template <class Term> __global__ void add_terms(int64_t count, Term term, double *total) {
    double mine = 0;
    for (int64_t k = blockIdx.x * blockDim.x + threadIdx.x; k < count; k += gridDim.x * blockDim.x)
        mine += term(k);
    if (mine != 0)
        atomicAdd(total, mine);
}

template <class T> T fetch(const Device &device, const void *address) {
    T value;
    require(cudaMemcpyAsync(&value, address, sizeof value, cudaMemcpyDeviceToHost, device.stream));
    require(cudaStreamSynchronize(device.stream));
    return value;
}

template <class Term> double total(const Device &device, int64_t count, Term term) {
    require(cudaMemsetAsync(device.scratch, 0, sizeof(double), device.stream));
    add_terms<<<1024, 256, 0, device.stream>>>(count, term, (double *)device.scratch);
    require(cudaGetLastError());
    return fetch<double>(device, device.scratch);
}

// True of a NaN too.
__host__ __device__ bool differs(double got, double wanted, double allowed) {
    return !(fabs(got - wanted) <= allowed);
}

// SplitMix64's output for a counter, in [0, 1).
__device__ float uniform(uint64_t counter) {
    uint64_t bits = (counter + 1) * 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return float(bits >> 40) * 0x1p-24F;
}

template <class T>
void fill(const Device &device, const Operands &at, int64_t count, float low, float high) {
    T *x = (T *)at.x, *y = (T *)at.y;
    total(device, count, [=] __device__(int64_t k) {
        x[k] = T(low + (high - low) * uniform(2 * k));
        y[k] = T(low + (high - low) * uniform(2 * k + 1));
        return 0;
    });
}

int64_t planted_index(const Operands &at) {
    return at.n / 7 * 5;
}

template <class T> void plant(const Device &device, const Operands &at, T value) {
    require(cudaMemcpyAsync((T *)at.x + planted_index(at), &value, sizeof value,
                            cudaMemcpyHostToDevice, device.stream));
    require(cudaStreamSynchronize(device.stream));
}

// Output k is the sum of `length` elements that start at k * `pitch` and lie `step` apart.
bool sums_are_right(const Device &device, const Operands &at, int64_t length, int64_t pitch,
                    int64_t step) {
    auto *x = (float *)at.x, *z = (float *)at.z;
    return 0 == total(device, at.n / length, [=] __device__(int64_t k) {
               double wanted = 0;
               for (int64_t j = 0; j < length; j++)
                   wanted += x[k * pitch + j * step];
               return differs(z[k], wanted, line_tolerance * wanted);
           });
}

// z[row][column] = x[row][column] + y[row * `row_step` + column * `column_step`]
bool additions_are_right(const Device &device, const Operands &at, int64_t row_step,
                         int64_t column_step) {
    auto *x = (float *)at.x, *y = (float *)at.y, *z = (float *)at.z;
    int64_t columns = at.columns();
    return 0 == total(device, at.n, [=] __device__(int64_t k) {
               return z[k] != x[k] + y[k / columns * row_step + k % columns * column_step];
           });
}

} // namespace

void fill_floats(const Device &device, const Operands &at) {
    fill<float>(device, at, at.n, 0, 1);
}

void fill_complex(const Device &device, const Operands &at) {
    fill<float>(device, at, 2 * at.n, 0, 1);
}

void fill_angles(const Device &device, const Operands &at) {
    fill<float>(device, at, 2 * at.n, -4, 4);
}

void fill_halves(const Device &device, const Operands &at) {
    fill<__half>(device, at, at.n, -4, 4);
}

void fill_small_ints(const Device &device, const Operands &at) {
    fill<int>(device, at, at.n, 0, 4);
}

void fill_bytes(const Device &device, const Operands &at) {
    fill<uint8_t>(device, at, at.n, 0, 200);
}

void plant_byte(const Device &device, const Operands &at) {
    plant(device, at, planted_byte);
}

void plant_float(const Device &device, const Operands &at) {
    plant(device, at, planted_float);
}

bool axpy_is_right(const Device &device, const Operands &at) {
    auto *x = (float *)at.x, *y = (float *)at.y, *z = (float *)at.z;
    return 0 == total(device, at.n, [=] __device__(int64_t k) {
               double wanted = double(axpy_factor) * x[k] + y[k];
               return differs(z[k], wanted, element_tolerance * wanted);
           });
}

bool eq_is_right(const Device &device, const Operands &at) {
    auto *x = (int *)at.x, *y = (int *)at.y;
    auto *z = (uint8_t *)at.z;
    return 0 == total(device, at.n, [=] __device__(int64_t k) { return z[k] != (x[k] == y[k]); });
}

bool satadd_is_right(const Device &device, const Operands &at) {
    auto *x = (uint8_t *)at.x, *y = (uint8_t *)at.y, *z = (uint8_t *)at.z;
    return 0 == total(device, at.n, [=] __device__(int64_t k) {
               return z[k] != (x[k] > 255 - y[k] ? 255 : x[k] + y[k]);
           });
}

bool leaky_is_right(const Device &device, const Operands &at) {
    auto *x = (__half *)at.x, *z = (__half *)at.z;
    return 0 == total(device, at.n, [=] __device__(int64_t k) {
               double value = __half2float(x[k]);
               double wanted = fmax(value, value / 10);
               const double subnormal_step = 0x1p-24;
               return differs(__half2float(z[k]), wanted,
                              half_tolerance * fabs(wanted) + subnormal_step);
           });
}

bool cexp_is_right(const Device &device, const Operands &at) {
    auto *x = (float2 *)at.x, *z = (float2 *)at.z;
    return 0 == total(device, at.n, [=] __device__(int64_t k) {
               double radius = exp(double(x[k].x)), angle = x[k].y;
               return differs(z[k].x, radius * cos(angle), element_tolerance * radius) ||
                      differs(z[k].y, radius * sin(angle), element_tolerance * radius);
           });
}

bool bias_is_right(const Device &device, const Operands &at) {
    return additions_are_right(device, at, 0, 1);
}

bool transposed_is_right(const Device &device, const Operands &at) {
    return additions_are_right(device, at, 1, at.rows());
}

bool sum_is_right(const Device &device, const Operands &at) {
    auto *x = (float *)at.x;
    double wanted = total(device, at.n, [=] __device__(int64_t k) { return x[k]; });
    return !differs(fetch<float>(device, at.z), wanted, sum_tolerance * wanted);
}

bool vdot_is_right(const Device &device, const Operands &at) {
    auto *x = (float2 *)at.x, *y = (float2 *)at.y;
    double real = total(device, at.n, [=] __device__(int64_t k) {
        return double(x[k].x) * y[k].x + double(x[k].y) * y[k].y;
    });
    double imaginary = total(device, at.n, [=] __device__(int64_t k) {
        return double(x[k].y) * y[k].x - double(x[k].x) * y[k].y;
    });
    float2 got = fetch<float2>(device, at.z);
    double allowed = sum_tolerance * real;
    return !differs(got.x, real, allowed) && !differs(got.y, imaginary, allowed);
}

bool maxu8_is_right(const Device &device, const Operands &at) {
    return fetch<uint8_t>(device, at.z) == planted_byte;
}

bool argmax_is_right(const Device &device, const Operands &at) {
    return fetch<int64_t>(device, at.z) == planted_index(at);
}

bool rows256_is_right(const Device &device, const Operands &at) {
    return sums_are_right(device, at, 256, 256, 1);
}

bool rows4_is_right(const Device &device, const Operands &at) {
    return sums_are_right(device, at, 4, 4, 1);
}

bool cols_is_right(const Device &device, const Operands &at) {
    return sums_are_right(device, at, at.rows(), 1, at.columns());
}

bool cumsum_is_right(const Device &device, const Operands &at) {
    auto *x = (unsigned *)at.x, *z = (unsigned *)at.z;
    return 0 == total(device, at.n,
                      [=] __device__(int64_t k) { return z[k] != (k ? z[k - 1] : 0) + x[k]; });
}

bool softmax_is_right(const Device &device, const Operands &at, int64_t width) {
    auto *x = (float *)at.x, *z = (float *)at.z;
    return 0 == total(device, at.n, [=] __device__(int64_t k) {
               double sum = 0;
               for (int64_t j = 0; j < width; j++)
                   sum += exp(double(x[k / width * width + j]));
               double wanted = exp(double(x[k])) / sum;
               return differs(z[k], wanted, sum_tolerance * wanted);
           });
}

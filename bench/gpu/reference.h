// Random inputs, and plain double-precision checks of every output element, all on the device.
#pragma once

#include "device.h"

// Each fills `at.n` elements of both inputs.
void fill_floats(const Device &device, const Operands &at);
void fill_complex(const Device &device, const Operands &at);
void fill_angles(const Device &device, const Operands &at);
void fill_halves(const Device &device, const Operands &at);
void fill_small_ints(const Device &device, const Operands &at);
void fill_bytes(const Device &device, const Operands &at);

// Each makes one element of x the largest, so that a maximum cannot be right by luck.
void plant_byte(const Device &device, const Operands &at);
void plant_float(const Device &device, const Operands &at);

bool axpy_is_right(const Device &device, const Operands &at);
bool eq_is_right(const Device &device, const Operands &at);
bool satadd_is_right(const Device &device, const Operands &at);
bool leaky_is_right(const Device &device, const Operands &at);
bool cexp_is_right(const Device &device, const Operands &at);
bool bias_is_right(const Device &device, const Operands &at);
bool transposed_is_right(const Device &device, const Operands &at);
bool sum_is_right(const Device &device, const Operands &at);
bool vdot_is_right(const Device &device, const Operands &at);
bool maxu8_is_right(const Device &device, const Operands &at);
bool argmax_is_right(const Device &device, const Operands &at);
bool rows256_is_right(const Device &device, const Operands &at);
bool rows4_is_right(const Device &device, const Operands &at);
bool cols_is_right(const Device &device, const Operands &at);
bool cumsum_is_right(const Device &device, const Operands &at);
bool softmax_is_right(const Device &device, const Operands &at, int64_t width);

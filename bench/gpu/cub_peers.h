// The workloads that CUB has an algorithm for.
#pragma once

#include "device.h"

void cub_axpy(const Device &device, const Operands &at);
void cub_eq(const Device &device, const Operands &at);
void cub_satadd(const Device &device, const Operands &at);
void cub_leaky(const Device &device, const Operands &at);
void cub_cexp(const Device &device, const Operands &at);

void cub_sum(const Device &device, const Operands &at);
void cub_vdot(const Device &device, const Operands &at);
void cub_maxu8(const Device &device, const Operands &at);
void cub_argmax(const Device &device, const Operands &at);

void cub_cumsum(const Device &device, const Operands &at);

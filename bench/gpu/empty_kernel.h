// What every first call is compared with.
#pragma once

// The microseconds that NVRTC takes over it.
double compile_empty_kernel();

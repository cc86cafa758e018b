// Device time of a batch of calls. The stream is held until the whole batch is queued, so that no
// contestant is charged for its host code, be that C or Python.
#pragma once

#include "device.h"

class Stopwatch {
  public:
    explicit Stopwatch(cudaStream_t stream);
    Stopwatch(const Stopwatch &) = delete;
    ~Stopwatch();

    void start() const;
    // Microseconds.
    double stop() const;

  private:
    cudaStream_t stream_;
    cudaEvent_t start_, stop_;
    volatile int *released_;
};

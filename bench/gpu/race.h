// Times contestants in turn, round after round, so that a drifting clock rate favours none.
#pragma once

#include "../report.h"

#include <functional>
#include <vector>

struct Contestant {
    const char *name;
    std::function<void()> qualify;  // sets up, runs once and checks the result
    std::function<double()> sample; // microseconds a call
};

// One that throws is reported as failed, and the others go on.
void race(const bench_case &subject, const std::vector<Contestant> &contestants, int rounds);

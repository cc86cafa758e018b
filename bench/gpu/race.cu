#include "race.h"

#include <exception>

void race(const bench_case &subject, const std::vector<Contestant> &contestants, int rounds) {
    size_t count = contestants.size();
    std::vector<std::vector<double>> samples(count);
    std::vector<bool> failed(count);
    // Round -1 qualifies. Each round starts with another contestant.
    for (int round = -1; round < rounds; round++) {
        for (size_t turn = 0; turn < count; turn++) {
            size_t k = (turn + round + 1) % count;
            if (failed[k])
                continue;
            try {
                if (round < 0)
                    contestants[k].qualify();
                else
                    samples[k].push_back(contestants[k].sample());
            } catch (const std::exception &error) {
                failed[k] = true;
                bench_report_failure(&subject, contestants[k].name, error.what());
            }
        }
    }
    for (size_t k = 0; k < count; k++)
        if (!failed[k])
            bench_report(&subject, contestants[k].name, samples[k].data(), samples[k].size());
}

// Runs the real allocator on simulated threads, which change places only where a seed says so.
#pragma once

#include "base/base.h"

enum { MAX_SIMULATED = 4 };

// Runs `body(0)` to `body(count - 1)` to their ends, thread exit included. Returns a hash of the
// schedule, which is the same whenever the seed is.
uint64_t simulate(uint64_t seed, unsigned count, void (*body)(unsigned));

// While this is set, the simulated kernel refuses membarrier.
extern bool membarrier_withdrawn;

// Between these two, a lock, a yield or a system call aborts the test.
void must_not_wait(bool on);

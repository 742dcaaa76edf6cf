// In debug builds only.
#pragma once

#include <stdint.h>

// Walks a heap and asserts every invariant of docs/invariants.md that holds at rest. No other
// thread may use the heap meanwhile.
void tarn_heap_validate(int64_t handle);

// Taking over thread heaps, and giving memory back. The caller holds the heap's lock.
#pragma once

#include "heap/heap.h"

// Returns the bytes purged.
uint64_t heap_trim(heap *heap, bool aged, uint64_t max_bytes);

// Empties every thread heap of a closed heap and leaves its gate shut.
void heap_evict_threads(heap *heap);

// Taking thread heaps from their threads, giving memory back, and ending a heap.
#pragma once

#include "heap/heap.h"

// The caller holds the heap's lock. Other threads go on meanwhile. Returns the bytes purged.
uint64_t heap_trim(heap *heap, bool aged, uint64_t max_bytes);

// The caller holds the roster's lock too, so every other thread waits for it at its shut gate.
// Purges until at most `goal` bytes are committed, or nothing is left to purge.
void heap_reclaim(heap *heap, uint64_t goal);

// Takes every thread heap that it can. The caller holds both locks.
void heap_evict_threads(heap *heap);

// Gives up the roster's lock, the only one that the caller holds. If no zone is open and no block
// or thread heap is left, it then ends the heap.
void roster_unlock_and_end_if_done(heap *heap);

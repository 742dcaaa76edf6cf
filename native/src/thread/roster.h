// A heap's roster of thread heaps, and the sums of their counters.
#pragma once

#include "thread/thread_heap.h"

// The caller of these three holds the roster's lock.

// Gives the thread heap an inbox too: number `favourite` if that is free.
void roster_add(thread_heap *local, unsigned favourite);

// Its owner is outside the shut gate. Afterwards the thread heap is the caller's, to dispose of.
void roster_remove(thread_heap *local);

// Records the floor of a heap that has just had everything purged, and has no thread heap.
void roster_note_floor(heap *heap);

static inline unsigned roster_length(heap *heap) { return LOAD(&heap->roster.length, acquire); }

static inline thread_heap *roster_member(heap *heap, unsigned place) {
  return LOAD(&heap->roster.members[place], acquire);
}

// Fills in every figure that comes from counters or the floor. Takes no lock.
void roster_read(heap *heap, tarn_stats *stats);

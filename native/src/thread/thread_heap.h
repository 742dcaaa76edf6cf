// What one OS thread keeps for one zone: for each class, a bounded stack of free blocks in front of
// the one chunk that it owns. A free goes on the freeing thread's stack, whoever owns the chunk.
//
// Its thread uses it from inside the gate. A trim or the thread's exit empties and purges it, and
// it waits in a pool for any thread and heap. Its addresses stay readable for good.
#pragma once

#include "heap/heap.h"
#include "space/lookup.h"
#include "thread/gate.h"

// All NULL until the thread first uses the class, which makes it both empty and full.
typedef struct stack {
  block *top;
  uint32_t bottom;  // the low half of an address, which is enough to compare with
  uint32_t end;
} stack;

typedef struct thread_heap {
  gate gate;
  _Atomic uint64_t id;  // of the zone on whose roster it is, or 0
  counters counters;    // with these two in one cache line, for the fast path and for sums
  stack stacks[CLASS_COUNT];

  gate_notes notes;
  zone *zone;
  inbox *inbox;
  unsigned stripe;
  unsigned place;            // on the roster
  uint64_t used_bytes;       // of this struct and the stacks behind it; committed in whole pages
  struct thread_heap *next;  // in a trimmer's hands
  chunk *owned[CLASS_COUNT];
  _Alignas(CACHE_LINE) block stack_area[];  // the stacks are carved from it as they come into use
} thread_heap;

static inline uint64_t thread_heap_bytes(const thread_heap *local) {
  return round_up(local->used_bytes, os_page_size);
}

ALWAYS_INLINE bool stack_is_empty(const stack *stack) {
  return (uint32_t)(uintptr_t)stack->top == stack->bottom;
}

ALWAYS_INLINE bool stack_is_full(const stack *stack) {
  return (uint32_t)(uintptr_t)stack->top == stack->end;
}

static inline unsigned stack_count(const stack *stack) {
  return (uint32_t)((uintptr_t)stack->top - stack->bottom) / sizeof(block);
}

ALWAYS_INLINE uint64_t stack_pop(thread_heap *local, unsigned class_index) {
  block popped = *--local->stacks[class_index].top;
  count_allocation(&local->counters, size_classes[class_index].size);
  return block_hand_out(popped);
}

ALWAYS_INLINE void stack_push(thread_heap *local, unsigned class_index, block freed) {
  *local->stacks[class_index].top++ = freed;
  count_free(&local->counters, size_classes[class_index].size);
}

// Makes an empty thread heap for a zone, charged to its heap. Returns a tarn_status.
int thread_heap_make(zone *zone, thread_heap **made);

// Empties, purges and pools one that has left the roster. Its chunks go to its inbox's target.
void thread_heap_dispose(thread_heap *local, sweep *sweep);

// The owner calls the rest from inside the gate.

// Puts at least one block on an empty stack. Returns a tarn_status.
int thread_heap_refill(thread_heap *local, unsigned class_index, uint64_t ceiling);

// Takes a small block that the caller has seized.
void thread_heap_free(thread_heap *local, unsigned class_index, block freed);

// Sends blocks back to their chunks. `local` may be NULL.
void return_blocks(thread_heap *local, const block *blocks, unsigned length);

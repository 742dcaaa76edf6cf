// What one OS thread keeps for one zone: for each class, a bounded stack of free blocks in front of
// the one chunk that it owns. A free goes on the freeing thread's stack, whoever owns the chunk.
// It keeps one freed large block too, which it can use again with no atomic operation.
//
// Its thread uses it from inside the gate. A trim or the thread's exit empties and purges it, and
// it waits in a pool for any thread and heap. Its addresses stay readable for good.
#pragma once

#include "heap/large.h"
#include "thread/gate.h"

// All NULL until the thread first uses the class, which makes it both empty and full.
typedef struct stack {
  uint64_t *top;
  uint32_t bottom;  // the low half of an address, which is enough to compare with
  uint32_t end;
} stack;

typedef struct thread_heap {
  gate gate;
  _Atomic uint64_t id;  // of the zone on whose roster it is, or 0
  counters counters;    // with these two in one cache line, for the fast path and for sums
  chunk *kept;          // a large block that the warm cache would take, or NULL
  uint64_t kept_size;   // 0 with none
  stack stacks[CLASS_COUNT];

  gate_notes notes;
  zone *zone;
  inbox *inbox;
  unsigned stripe;
  unsigned place;            // on the roster
  uint64_t used_bytes;       // of this struct and the stacks behind it; committed in whole pages
  struct thread_heap *next;  // in a trimmer's hands
  chunk *owned[CLASS_COUNT];
  _Alignas(CACHE_LINE) uint64_t
      stack_area[];  // the stacks are carved from it as they come into use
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
  return (uint32_t)((uintptr_t)stack->top - stack->bottom) / sizeof(uint64_t);
}

ALWAYS_INLINE uint64_t stack_pop(thread_heap *local, unsigned class_index, enum block_kind kind) {
  uint64_t popped = *--local->stacks[class_index].top;
  count_allocation(&local->counters, size_classes[class_index].size);
  return kind == OWNED ? popped : block_hand_out(block_of(popped, class_index), RAW);
}

ALWAYS_INLINE void stack_push(thread_heap *local, unsigned class_index, uint64_t freed) {
  *local->stacks[class_index].top++ = freed;
  count_free(&local->counters, size_classes[class_index].size);
}

// No other thread can use a kept block before a trim, so it is no larger than a few full stacks.
#define MAX_KEPT_SIZE (2 * MIB)

// Returns false if the block must go elsewhere.
ALWAYS_INLINE bool kept_put(thread_heap *local, chunk *chunk) {
  if (local->kept != NULL || !chunk->cacheable || chunk_block_size(chunk) > MAX_KEPT_SIZE)
    return false;
  local->kept = chunk;
  local->kept_size = chunk_block_size(chunk);
  return true;
}

ALWAYS_INLINE chunk *kept_take(thread_heap *local) {
  chunk *taken = local->kept;
  local->kept = NULL;
  local->kept_size = 0;
  return taken;
}

// Makes an empty thread heap for a zone, charged to its heap. Returns a tarn_status.
int thread_heap_make(zone *zone, thread_heap **made);

// Empties, purges and pools one that has left the roster. Its chunks go to its inbox's target.
void thread_heap_dispose(thread_heap *local, sweep *sweep);

// The owner calls the rest from inside the gate.

// Puts at least one block on an empty stack. Returns a tarn_status.
int thread_heap_refill(thread_heap *local, unsigned class_index, uint64_t ceiling);

// Frees a small block that the caller has taken.
void thread_heap_free(thread_heap *local, unsigned class_index, uint64_t freed);

// Passes the kept block on to the warm cache. It comes before any claim, which may then reuse it.
void thread_heap_share_kept(thread_heap *local);

// Sends blocks of one class back to their chunks. `local` may be NULL.
void return_blocks(thread_heap *local, unsigned class_index, const uint64_t *blocks,
                   unsigned length);

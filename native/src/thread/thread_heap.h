// What one OS thread keeps for one heap: for each class, a bounded stack of free blocks in front
// of the one chunk that it owns. A free goes on the freeing thread's stack, whoever owns the chunk.
//
// The owner's fast path uses the stacks from inside the gate. Everything else needs the lock, and
// another thread needs the gate shut as well. Thread heaps are permanent: an exiting thread leaves
// its own, counters and all, to the next thread.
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
  counters counters;
  heap *heap;
  unsigned stripe;
  stack stacks[CLASS_COUNT];

  os_mutex lock;
  uint64_t handle;  // the generation that it serves and is charged to, or 0
  chunk *owned[CLASS_COUNT];
  char *stack_area;  // the stacks are carved from it as they come into use
  uint64_t stack_bytes;
  uint64_t stack_bytes_charged;

  _Alignas(CACHE_LINE) inbox inbox;
  _Atomic bool vacant;
  struct thread_heap *next;
} thread_heap;

#define THREAD_HEAP_BYTES round_up(sizeof(thread_heap), os_page_size)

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

// Returns a vacant or new thread heap, now the caller's, or NULL.
thread_heap *thread_heap_take(heap *heap);

// The rest need the thread heap's lock.

// Makes it serve generation `handle` of its heap, if that is open. Returns a tarn_status.
int thread_heap_attach(thread_heap *local, uint64_t handle);

// Puts at least one block on an empty stack. Returns a tarn_status.
int thread_heap_refill(thread_heap *local, unsigned class_index, uint64_t ceiling);

// Takes a small block that the caller has seized.
void thread_heap_free(thread_heap *local, unsigned class_index, block freed);

// Empties the stacks and moves the owned chunks to the inbox.
void thread_heap_abandon(thread_heap *local);

// Purges the stack area if no stack is in it, and returns the bytes.
uint64_t thread_heap_purge_stacks(thread_heap *local);

// Sends blocks back to their chunks. `local` may be NULL.
void return_blocks(thread_heap *local, const block *blocks, unsigned length);

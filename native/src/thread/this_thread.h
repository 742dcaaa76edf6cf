// What a thread knows of its thread heaps. Its pointers are hints, and each gate has the last word.
#pragma once

#include "thread/thread_heap.h"

typedef struct thread_table {
  uint64_t length;
  thread_heap *by_zone_index[];
} thread_table;

typedef struct thread_state {
  presence presence;
  // The thread heap of the last slow path in a user's zone, or one whose gate never opens. The fast
  // paths try its gate first, which saves a program with one heap the look in the table.
  thread_heap *current;
  thread_table *table;
  uint32_t work;             // done by try functions since one last answered TARN_RETRY for that
  uint32_t favourite_inbox;  // its last, where its chunks still go
  uint32_t until_pick;       // allocations on the fast path, with the picked one
  uint32_t random;
} thread_state;

extern thread_heap no_thread_heap;
extern thread_table no_table;
#define NEW_THREAD_STATE \
  { .current = &no_thread_heap, .table = &no_table }

// glibc's other TLS models may call malloc on first use, which a critical downcall must not. musl
// refuses this one in a library loaded at run time, and sets all TLS up during the load.
#ifdef __GLIBC__
#define THREAD_LOCAL __attribute__((tls_model("initial-exec"))) _Thread_local
#else
#define THREAD_LOCAL _Thread_local
#endif

#ifdef TARN_SIMULATED_THREADS
extern thread_state *simulated_state;
#define this_thread (*simulated_state)
#else
extern THREAD_LOCAL thread_state this_thread;
#endif

// All of these are wait-free.

// Any distance from 1 to 1,023, so that no period in a program lines up with the picks.
static inline void draw_next_pick(void) {
  this_thread.random = this_thread.random * 1664525 + 1013904223;  // Numerical Recipes' generator
  this_thread.until_pick =
      1 + (uint32_t)((uint64_t)this_thread.random * (2 * TARN_PICK_ODDS - 1) >> 32);
}

ALWAYS_INLINE thread_heap *thread_heap_peek(uint64_t id) {
  thread_table *table = this_thread.table;
  return zone_index(id) < table->length ? table->by_zone_index[zone_index(id)] : NULL;
}

ALWAYS_INLINE bool thread_heap_try(thread_heap *local, uint64_t id) {
  return gate_enter(&local->gate, &this_thread.presence, id);
}

ALWAYS_INLINE void thread_heap_leave(void) { gate_leave(&this_thread.presence); }

// Enters the gate of the thread heap for `id`. Returns NULL, inside no gate, if there is none or
// its gate is shut.
ALWAYS_INLINE thread_heap *thread_heap_switch(uint64_t id) {
  thread_heap *local = thread_heap_peek(id);
  if (likely(local != NULL) && (likely(thread_heap_try(local, id)) ||
                                gate_enter_fenced(&local->gate, &this_thread.presence, id))) {
    return local;
  }
  thread_heap_leave();
  return NULL;
}

// From the calling thread to its thread heaps, and what happens when it exits.
#pragma once

#include "thread/thread_heap.h"

// glibc's other TLS models may call malloc on first use, which a critical downcall must not. musl
// refuses this one in a library loaded at run time, and sets all TLS up during the load.
#ifdef __GLIBC__
#define THREAD_LOCAL __attribute__((tls_model("initial-exec"))) _Thread_local
#else
#define THREAD_LOCAL _Thread_local
#endif

typedef struct thread_table {
  uint64_t length;
  thread_heap *by_heap_index[];
} thread_table;

extern THREAD_LOCAL thread_table *thread_heaps;

// The thread heap of this thread's last slow path, or one whose gate never opens. The fast paths
// try its gate first, which saves a program with one heap the look in the table.
extern THREAD_LOCAL thread_heap *current_thread_heap;

// Wait-free. It may serve another generation than `handle`; its gate tells.
ALWAYS_INLINE thread_heap *thread_heap_peek(uint64_t handle) {
  uint64_t index = heap_index(handle);
  return index < thread_heaps->length ? thread_heaps->by_heap_index[index] : NULL;
}

// Wait-free. Leaves the current gate, finds the thread heap for `handle` and enters that one's.
// Returns NULL, inside no gate, if there is none or its gate is shut.
ALWAYS_INLINE thread_heap *thread_heap_switch(uint64_t handle) {
  gate_leave(&current_thread_heap->gate);
  thread_heap *local = thread_heap_peek(handle);
  if (unlikely(local == NULL)) return NULL;
  if (likely(gate_enter(&local->gate, handle)) || gate_enter_fenced(&local->gate, handle)) {
    return local;
  }
  gate_leave(&local->gate);
  return NULL;
}

// Locks the calling thread's thread heap, attaching one first if need be. The heap cannot finish
// closing until thread_heap_unlock. Returns a tarn_status.
int thread_heap_lock(uint64_t handle, thread_heap **locked);
void thread_heap_unlock(thread_heap *local);

void threads_on_exit(void *table);

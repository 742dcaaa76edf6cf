// From the calling thread to its thread heaps, and what happens when it exits.
#pragma once

#include "thread_heap.h"

typedef struct thread_table {
  uint64_t length;
  thread_heap *by_heap_index[];
} thread_table;

// glibc's other TLS models may call malloc on first use, which a critical downcall must not.
extern _Thread_local thread_table *thread_heaps __attribute__((tls_model("initial-exec")));

// Wait-free. It may serve another generation than `handle`; its gate tells.
ALWAYS_INLINE thread_heap *thread_heap_peek(uint64_t handle) {
  thread_table *table = thread_heaps;
  uint64_t index = heap_index(handle);
  return likely(index < table->length) ? table->by_heap_index[index] : NULL;
}

// Locks the calling thread's thread heap, attaching one first if need be. The heap cannot finish
// closing until thread_heap_unlock. Returns a tarn_status.
int thread_heap_lock(uint64_t handle, thread_heap **locked);
void thread_heap_unlock(thread_heap *local);

void threads_on_exit(void *table);

// From the calling thread to its thread heaps, and what happens when it exits.
#pragma once

#include "thread_heap.h"

// glibc's other TLS models may call malloc on first use, which a critical downcall must not.
#define THREAD_LOCAL __attribute__((tls_model("initial-exec"))) _Thread_local

// The thread heap that this thread used last, or one whose gate never opens. The fast paths try its
// gate first, which saves a program with one heap the look in the thread's table.
extern THREAD_LOCAL thread_heap *current_thread_heap;

// Wait-free. Leaves the current gate, finds the thread heap for `handle` and enters that one's.
// Returns NULL, inside no gate, if there is none or its gate is shut.
thread_heap *thread_heap_switch(uint64_t handle);

// Locks the calling thread's thread heap, attaching one first if need be. The heap cannot finish
// closing until thread_heap_unlock. Returns a tarn_status.
int thread_heap_lock(uint64_t handle, thread_heap **locked);
void thread_heap_unlock(thread_heap *local);

void threads_on_exit(void *table);

// How a thread gets its thread heaps, and what happens when it exits.
#pragma once

#include "thread/this_thread.h"

// Enters the calling thread's thread heap for `id`, making one first if need be. The heap cannot
// end until thread_heap_leave. Returns a tarn_status.
int thread_heap_enter(uint64_t id, thread_heap **entered);

// Likewise, for a caller that holds the roster's lock.
int thread_heap_attach(zone *zone, thread_heap **entered);

void threads_on_exit(void *table);

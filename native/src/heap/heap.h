// A heap, and the table of all heaps.
//
// Callers name a heap by a handle: generation << 16 | index. The struct at an index is permanent
// and serves one generation after another, so a stale handle finds memory that is safe to read.
#pragma once

#include "chunk/custody.h"
#include "heap/warm_cache.h"
#include "tarn.h"

// Each has one writer at a time, and any number of readers.
typedef struct counters {
  _Atomic uint64_t allocations;
  _Atomic uint64_t allocated_bytes;
  _Atomic uint64_t frees;
  _Atomic uint64_t freed_bytes;
  _Atomic uint64_t remote_frees;
} counters;

typedef struct heap {
  _Atomic uint64_t handle;  // 0 while the index is unused
  _Atomic bool closed;
  _Atomic(struct thread_heap *) thread_heaps;  // grows only, and outlives the generation
  uint64_t generation;
  struct heap *next_unused;
  uint16_t index;
  struct heap *payer;    // whose budget it commits under: itself, unless it is private
  unsigned index_users;  // itself and its private heaps; under the table's lock

  // Held by trims, by closing, and by frees on threads that have no thread heap.
  _Alignas(CACHE_LINE) os_mutex lock;
  counters direct;              // counts those frees
  uint64_t final_direct_frees;  // once closed: their number when the last block is gone
  _Atomic uint64_t adoptions;
  _Atomic uint64_t takeovers;

  _Alignas(CACHE_LINE) space space;
  _Alignas(CACHE_LINE) budget own_budget;
  _Alignas(CACHE_LINE) inbox orphans;
  warm_cache cache;
} heap;

ALWAYS_INLINE uint64_t heap_index(uint64_t handle) { return handle % 65536; }

// Release: a reader that counts a free goes on to count the allocation before it.
ALWAYS_INLINE void count(_Atomic uint64_t *counter, uint64_t amount) {
  STORE(counter, LOAD(counter, relaxed) + amount, release);
}

ALWAYS_INLINE void count_allocation(counters *counters, uint64_t bytes) {
  count(&counters->allocations, 1);
  count(&counters->allocated_bytes, bytes);
}

ALWAYS_INLINE void count_free(counters *counters, uint64_t bytes) {
  count(&counters->frees, 1);
  count(&counters->freed_bytes, bytes);
}

void counters_reset(counters *counters);

// Returns the handle of a new heap, or a tarn_status. With a `payer`, which the caller has locked,
// it is a private heap and `limit` is unused.
int64_t heap_create(uint64_t limit, heap *payer);

// Wait-free. The heap that `handle` names at this moment, or NULL.
heap *heap_find(uint64_t handle);

// Likewise, with its lock held, which keeps it from going away.
heap *heap_lock(uint64_t handle);
void heap_unlock(heap *heap);

// Gives up the regions and the index of a locked heap that has no chunk and no handle left.
void heap_destroy(heap *ended);

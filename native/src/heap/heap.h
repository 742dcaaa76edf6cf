// A heap, its two zones, and the table of all heaps.
//
// Callers name a zone by its id: generation << 16 | slot << 1 | private. A slot is permanent and
// serves one generation after another, so a stale id finds memory that is safe to read. Between
// generations, the heap in it is purged.
#pragma once

#include "chunk/custody.h"
#include "heap/warm_cache.h"
#include "tarn.h"

enum { USER_ZONE, PRIVATE_ZONE, ZONE_COUNT };
enum { INBOX_COUNT = 64, MAX_THREAD_HEAPS = 8192 };

// Each has one writer at a time, and any number of readers.
typedef struct counters {
  _Atomic uint64_t allocations;
  _Atomic uint64_t allocated_bytes;
  _Atomic uint64_t frees;
  _Atomic uint64_t freed_bytes;
} counters;

typedef struct zone {
  struct heap *heap;
  uint64_t id;
  bool open;                      // under the roster's lock
  _Atomic unsigned inboxes_used;  // grows only
  space space;
  _Alignas(CACHE_LINE) orphanage orphanage;
  warm_cache cache;
  inbox inboxes[INBOX_COUNT];
} zone;

// The thread heaps of both zones, in no order. It changes under its lock.
typedef struct roster {
  _Atomic uint64_t version;  // odd while a thread heap leaves, so that readers need no lock
  _Atomic unsigned length;
  counters others[ZONE_COUNT];  // of those that have left, and of frees that had none
  _Atomic(struct thread_heap *) members[MAX_THREAD_HEAPS];
} roster;

typedef struct heap {
  struct heap_slot *slot;
  _Atomic uint64_t adoptions;
  _Atomic uint64_t takeovers;
  _Atomic int64_t floor_bytes;  // see tarn_stats; these four change under the roster's version
  _Atomic int64_t floor_live_bytes;
  _Atomic int64_t floor_live_blocks;
  _Atomic int64_t floor_frees;
  _Alignas(CACHE_LINE) budget budget;
  _Alignas(CACHE_LINE) roster roster;
  zone zones[ZONE_COUNT];
} heap;

ALWAYS_INLINE uint64_t zone_index(uint64_t id) { return id % 65536; }

static inline zone *zone_of(heap *heap, uint64_t id) { return &heap->zones[id % ZONE_COUNT]; }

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

// Adds `from` to `to`, and zeroes it.
void counters_move(counters *from, counters *to);

// Returns the id of a new heap's user zone, or a tarn_status.
int64_t heap_create(uint64_t limit);

// Wait-free. The heap that `id` names at this moment, or NULL.
heap *heap_find(uint64_t id);

// Wait-free. The id that the zone with this zone_index has at this moment, or 0.
uint64_t heap_id_at(uint64_t index);

// Like heap_find, with a lock held; either keeps the heap from ending. The heap's own lock is for
// trims, closing and walks, and may be held for long. The roster's comes second.
heap *heap_lock(uint64_t id);
heap *heap_try_lock(uint64_t id);
heap *roster_lock(uint64_t id);
void heap_unlock(heap *heap);
void roster_unlock(heap *heap);

// Ends a heap that has no chunk and no thread heap left, and gives up both its locks.
void heap_end(heap *ended);

// Blocks that are a chunk of their own. The caller keeps the heap from ending meanwhile.
#pragma once

#include "heap/heap.h"
#include "space/lookup.h"

// How to make a new block read as zeros. It is done last, so that nobody waits for it.
enum clearing { CLEAR_NOTHING, CLEAR_BYTES, CLEAR_PAGES };

typedef struct request {
  uint64_t size;
  uint64_t alignment;
  int64_t flags;
  uint64_t ceiling;
  uint64_t address;        // of the block to extend or shrink
  enum clearing clearing;  // a result
} request;

static inline enum block_kind kind_of(const request *request) {
  return (request->flags & TARN_OWNED) != 0 ? OWNED : RAW;
}

// The step of a large request. Where pages are larger than 4 KiB, some steps are not whole pages.
ALWAYS_INLINE unsigned large_step(uint64_t size) {
  return step_of((size - 1) | (os_page_size - 1));
}

ALWAYS_INLINE uint64_t large_make_live(chunk *chunk, enum block_kind kind) {
  STORE(&chunk->handed_out, true, relaxed);
  return block_hand_out((block){chunk_address(chunk), &chunk->live[0]}, kind);
}

ALWAYS_INLINE int64_t large_hand_out(counters *counters, chunk *chunk, enum block_kind kind) {
  count_allocation(counters, chunk_block_size(chunk));
  return (int64_t)large_make_live(chunk, kind);
}

// These return a tarn_status.
int large_allocate(zone *zone, unsigned stripe, request *request, chunk **allocated);
int large_extend(zone *zone, chunk *chunk, uint64_t size, uint64_t ceiling);

void large_shrink(zone *zone, chunk *chunk, uint64_t size);

// The first may put the block in the warm cache.
void large_free(zone *zone, unsigned stripe, chunk *chunk);
void large_release(chunk *chunk);

// Freed large blocks, kept whole for the next request of the same step. They have no owner: any
// thread takes any slot. Each thread starts at its own stripe, so threads rarely share a line.
//
// The cache never makes a heap grow, since it is drained before any cold unit is claimed.
#pragma once

#include "space/units.h"

enum { CACHE_STRIPES = 4, CACHE_STEPS = CACHED_STEPS - SMALL_STEPS };

typedef struct warm_cache {
  _Alignas(CACHE_LINE) _Atomic chunk_link slots[CACHE_STRIPES][CACHE_STEPS + 1];
  _Alignas(CACHE_LINE) _Atomic bool used;  // a hint: some slot was filled since the last drain
} warm_cache;

// Wait-free.
ALWAYS_INLINE chunk *cache_take(warm_cache *cache, unsigned stripe, unsigned step) {
  for (unsigned probe = 0; probe < CACHE_STRIPES; probe++) {
    _Atomic chunk_link *slot = &cache->slots[stripe ^ probe][step - SMALL_STEPS];
    if (LOAD(slot, relaxed) == 0) continue;
    chunk_link link = EXCHANGE(slot, 0, acquire);
    if (link != 0) return chunk_at(link);
  }
  return NULL;
}

// Wait-free. Returns false if there is no slot for this block.
ALWAYS_INLINE bool cache_put(warm_cache *cache, unsigned stripe, chunk *chunk) {
  if (!chunk->cacheable) return false;
  unsigned step = step_of(chunk_block_size(chunk) - 1);
  for (unsigned probe = 0; probe < CACHE_STRIPES; probe++) {
    _Atomic chunk_link *slot = &cache->slots[stripe ^ probe][step - SMALL_STEPS];
    chunk_link empty = 0;
    if (LOAD(slot, relaxed) != 0 || !CAS(slot, &empty, chunk->link, seq_cst)) continue;
    // Sequentially consistent with the drain: it finds this slot, or we find the hint cleared.
    RAISE(&cache->used);
    return true;
  }
  return false;
}

// Releases the units of every cached block. Returns whether there may have been any.
bool cache_drain(warm_cache *cache);

// Claims warm units, the cache's included, or returns NULL.
chunk *claim_warm(space *space, warm_cache *cache, unit_request request);

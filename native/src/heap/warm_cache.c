#include "heap/warm_cache.h"

bool cache_drain(warm_cache *cache) {
  if (!LOAD(&cache->used, seq_cst)) return false;
  STORE(&cache->used, false, seq_cst);
  for (unsigned stripe = 0; stripe < CACHE_STRIPES; stripe++) {
    for (unsigned step = 0; step < CACHE_STEPS; step++) {
      _Atomic chunk_link *slot = &cache->slots[stripe][step];
      chunk_link link = LOAD(slot, seq_cst) != 0 ? EXCHANGE(slot, 0, acquire) : 0;
      if (link != 0) units_release(chunk_at(link), 0);
    }
  }
  return true;
}

chunk *claim_warm(space *space, warm_cache *cache, unit_request request) {
  chunk *claimed = units_claim_warm(space, request);
  return claimed == NULL && cache_drain(cache) ? units_claim_warm(space, request) : claimed;
}

#include "heap/large.h"

#include <string.h>

#include "space/pages.h"

static uint64_t units_for(uint64_t size) { return round_up(size, UNIT_SIZE) >> UNIT_SHIFT; }

static int claim_units(heap *heap, request request, uint64_t size, chunk **claimed) {
  unit_request units = {.count = units_for(size), .alignment = units_for(request.alignment)};
  if ((request.flags & TARN_GROWING) != 0) {
    // Room to double once, or to reach 1 MiB.
    units.headroom = max_of(units.count, MIB / UNIT_SIZE);
    int status = claim_preferring_warm(&heap->space, &heap->cache, units, claimed);
    if (status == TARN_OK) return status;
    units.headroom = 0;
  }
  return claim_preferring_warm(&heap->space, &heap->cache, units, claimed);
}

int large_allocate(heap *heap, unsigned stripe, request request, chunk **allocated) {
  bool zero = (request.flags & TARN_ZEROED) != 0;
  unsigned step = large_step(request.size);
  bool cacheable = step >= SMALL_STEPS && step < CACHED_STEPS && request.alignment <= UNIT_SIZE &&
                   (request.flags & TARN_GROWING) == 0;
  *allocated = cacheable ? cache_take(&heap->cache, stripe, step) : NULL;
  if (*allocated != NULL) {
    if (zero) memset((void *)chunk_address(*allocated), 0, request.size);
    return TARN_OK;
  }

  uint64_t size = cacheable ? step_size(step) : round_up(request.size, os_page_size);
  budget *budget = heap->space.budget;
  // Refused before any address space is taken for it.
  if (!budget_fits(budget, size, request.ceiling)) return TARN_OVER_CEILING;
  chunk *chunk = NULL;
  int status = claim_units(heap, request, size, &chunk);
  if (status != TARN_OK) return status;
  uint64_t start = chunk_address(chunk);
  if (!pages_commit(budget, chunk->region, start, start + size, request.ceiling, zero)) {
    units_release(chunk, 0);
    return TARN_OVER_CEILING;
  }
  STORE(&chunk->heap, LOAD(&heap->handle, relaxed), relaxed);
  STORE(&chunk->block_size, size, relaxed);
  chunk->size_class = CLASS_LARGE;
  chunk->cacheable = cacheable;
  chunk->blocks = 1;
  units_publish(chunk);
  *allocated = chunk;
  return TARN_OK;
}

int large_extend(heap *heap, chunk *chunk, uint64_t size, uint64_t ceiling) {
  size = round_up(size, os_page_size);
  uint64_t had = chunk->units;
  if (!units_extend(chunk, units_for(size))) return TARN_NO_ROOM;
  uint64_t start = chunk_address(chunk);
  if (!pages_commit(heap->space.budget, chunk->region, start + chunk_block_size(chunk),
                    start + size, ceiling, false)) {
    units_release(chunk, had);
    return TARN_OVER_CEILING;
  }
  chunk->cacheable = false;
  STORE(&chunk->block_size, size, relaxed);
  return TARN_OK;
}

void large_free(heap *heap, unsigned stripe, chunk *chunk) {
  if (!cache_put(&heap->cache, stripe, chunk)) units_release(chunk, 0);
}

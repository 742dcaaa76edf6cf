#include "heap/large.h"

#include <string.h>

static uint64_t units_for(uint64_t size) { return round_up(size, UNIT_SIZE) >> UNIT_SHIFT; }

static int claim_run(zone *zone, unit_request units, uint64_t size, uint64_t ceiling,
                     chunk **claimed) {
  *claimed = claim_warm(&zone->space, &zone->cache, units);
  if (*claimed != NULL) return TARN_OK;
  // Refused before any address space is taken, so that a refusal costs the same at any size.
  if (!budget_has_room(zone->space.budget, size, ceiling)) return TARN_OVER_CEILING;
  return units_claim(&zone->space, units, claimed);
}

static int claim_units(zone *zone, const request *request, uint64_t size, chunk **claimed) {
  unit_request units = {.count = units_for(size), .alignment = units_for(request->alignment)};
  if ((request->flags & TARN_GROWING) != 0) {
    // Room to double once, or to reach 1 MiB. It is only a wish, but worth a higher ceiling.
    units.headroom = max_of(units.count, MIB / UNIT_SIZE);
    int status = claim_run(zone, units, size, request->ceiling, claimed);
    bool may_rise =
        status == TARN_OVER_CEILING && request->ceiling < budget_limit(zone->space.budget);
    if (status == TARN_OK || may_rise) return status;
    units.headroom = 0;
  }
  return claim_run(zone, units, size, request->ceiling, claimed);
}

// Writing zeros to pages that are mostly fresh would only make them resident.
static enum clearing clearing_for(chunk *chunk, uint64_t size) {
  uint64_t missing =
      pages_missing(chunk->region, chunk_address(chunk), chunk_address(chunk) + size);
  if (missing == size) return CLEAR_NOTHING;
  return missing > size / 2 ? CLEAR_PAGES : CLEAR_BYTES;
}

int large_allocate(zone *zone, unsigned stripe, request *request, chunk **allocated) {
  unsigned step = large_step(request->size);
  bool cacheable = step >= SMALL_STEPS && step < CACHED_STEPS && request->alignment <= UNIT_SIZE &&
                   (request->flags & TARN_GROWING) == 0;
  *allocated = cacheable ? cache_take(&zone->cache, stripe, step) : NULL;
  if (*allocated != NULL) return TARN_OK;

  uint64_t size = cacheable ? step_size(step) : round_up(request->size, os_page_size);
  // The cache's steps are up to 3% apart, and rounding up to one must not make a request fail.
  if ((request->flags & TARN_RECLAIM) != 0 &&
      !budget_has_room(zone->space.budget, size + MIB, UINT64_MAX)) {
    cacheable = cacheable && size == round_up(request->size, os_page_size);
    size = round_up(request->size, os_page_size);
  }
  chunk *chunk = NULL;
  int status = claim_units(zone, request, size, &chunk);
  if (status != TARN_OK) return status;
  if ((request->flags & TARN_ZEROED) != 0) request->clearing = clearing_for(chunk, size);
  uint64_t start = chunk_address(chunk);
  if (!pages_commit(zone->space.budget, chunk->region, start, start + size, request->ceiling)) {
    units_release(chunk, 0);
    return TARN_OVER_CEILING;
  }
  STORE(&chunk->zone, zone->id, relaxed);
  STORE(&chunk->block_size, size, relaxed);
  chunk->size_class = CLASS_LARGE;
  chunk->cacheable = cacheable;
  chunk->shrunk = false;
  chunk->blocks = 1;
  units_publish(chunk);
  *allocated = chunk;
  return TARN_OK;
}

static int extend(zone *zone, chunk *chunk, uint64_t size, uint64_t ceiling) {
  uint64_t had = chunk->units;
  uint64_t start = chunk_address(chunk);
  if (!units_extend(chunk, units_for(size))) return TARN_NO_ROOM;
  if (!pages_commit(zone->space.budget, chunk->region, chunk_end(chunk), start + size, ceiling)) {
    units_release(chunk, had);
    return TARN_OVER_CEILING;
  }
  chunk->cacheable = false;
  STORE(&chunk->block_size, size, relaxed);
  return TARN_OK;
}

int large_extend(zone *zone, chunk *chunk, uint64_t size, uint64_t ceiling) {
  units_withdraw_tail(chunk);
  int status = extend(zone, chunk, round_up(size, os_page_size), ceiling);
  units_offer_tail(chunk);
  return status;
}

static uint64_t units_end(const chunk *chunk) {
  return chunk_address(chunk) + ((uint64_t)chunk->units << UNIT_SHIFT);
}

void large_shrink(zone *zone, chunk *chunk, uint64_t size) {
  size = round_up(max_of(size, 1), os_page_size);
  if (size >= chunk_block_size(chunk)) return;
  units_withdraw_tail(chunk);
  sweep sweep = {.budget = zone->space.budget};
  if (pages_purge(&sweep, chunk->region, chunk_address(chunk) + size, units_end(chunk))) {
    chunk->cacheable = false;
    chunk->shrunk = true;
    STORE(&chunk->block_size, size, relaxed);
  }
  units_offer_tail(chunk);
}

void large_release(chunk *chunk) {
  STORE(&chunk->handed_out, false, relaxed);
  // The next tenant takes pages that are not committed for zeros.
  uint64_t stray = chunk->shrunk ? units_end(chunk) - chunk_end(chunk) : 0;
  if (stray != 0 && !os_purge((void *)chunk_end(chunk), stray)) {
    memset((void *)chunk_end(chunk), 0, stray);
  }
  units_release(chunk, 0);
}

void large_free(zone *zone, unsigned stripe, chunk *chunk) {
  STORE(&chunk->handed_out, false, relaxed);
  if (!cache_put(&zone->cache, stripe, chunk)) large_release(chunk);
}

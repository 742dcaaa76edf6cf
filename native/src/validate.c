#include "validate.h"

#ifndef NDEBUG

#include <stdlib.h>

#include "chunk.h"
#include "pages.h"
#include "threads.h"

// What the thread heaps, chains and cache say of one chunk.
typedef struct claims {
  unsigned holders;
  uint64_t stacked[BLOCK_WORDS];
} claims;

typedef struct census {
  heap *heap;
  claims *claims;  // for each unit of each region, in the regions' order
  uint64_t live_blocks;
  uint64_t live_bytes;
  uint64_t page_bytes;
  uint64_t metadata_bytes;
} census;

static region *first_region(heap *heap) { return LOAD(&heap->space.regions, acquire); }
static region *next_region(region *region) { return LOAD(&region->next, acquire); }

// With NULL, the end of the array.
static uint64_t claims_index(heap *heap, const chunk *chunk) {
  uint64_t before = 0;
  for (region *each = first_region(heap); each != NULL; each = next_region(each)) {
    if (chunk != NULL && chunk->region == each) return before + (uint64_t)(chunk - each->chunks);
    before += each->unit_count;
  }
  assert(chunk == NULL);
  return before;
}

static claims *claims_on(census *census, chunk *chunk) {
  assert(chunk_of(chunk_address(chunk)) == chunk && chunk->units > 0);
  return &census->claims[claims_index(census->heap, chunk)];
}

static void note_holder(census *census, chunk *chunk, unsigned class_index) {
  assert(chunk->size_class == class_index);
  unsigned holders = ++claims_on(census, chunk)->holders;
  assert(holders == 1);  // also ends a chain that has a cycle
}

static void note_chains(census *census, chain chains[CLASS_COUNT]) {
  for (unsigned index = 0; index < CLASS_COUNT; index++) {
    for (chunk *each = chain_peek(&chains[index]); each != NULL; each = chain_after(each)) {
      note_holder(census, each, index);
    }
  }
}

static void note_stack(census *census, const stack *stack, unsigned class_index) {
  assert(stack_count(stack) <= size_classes[class_index].stack);
  for (unsigned depth = 1; depth <= stack_count(stack); depth++) {
    block stacked = *(stack->top - depth);
    chunk *chunk = chunk_of(stacked.address);
    uint64_t index = (uint64_t)(stacked.live - chunk->live);
    assert(chunk->size_class == class_index && index < chunk->blocks);
    assert(stacked.address == chunk_address(chunk) + index * chunk_block_size(chunk));
    uint64_t *word = &claims_on(census, chunk)->stacked[index / 64];
    assert((*word & bit_at(index)) == 0);
    *word |= bit_at(index);
  }
}

static void note_thread_heap(census *census, thread_heap *local) {
  os_lock(&local->lock, RANK_THREAD_HEAP);
  assert(!gate_is_busy(&local->gate) && local->stack_bytes <= local->stack_bytes_charged);
  if (local->handle != 0) census->metadata_bytes += THREAD_HEAP_BYTES + local->stack_bytes_charged;
  for (unsigned index = 0; index < CLASS_COUNT; index++) {
    note_stack(census, &local->stacks[index], index);
    if (local->owned[index] != NULL) note_holder(census, local->owned[index], index);
  }
  note_chains(census, local->inbox.chains);
  thread_heap_unlock(local);
}

static void note_cache(census *census) {
  for (unsigned stripe = 0; stripe < CACHE_STRIPES; stripe++) {
    for (unsigned step = 0; step < CACHE_STEPS; step++) {
      chunk_link link = LOAD(&census->heap->cache.slots[stripe][step], acquire);
      if (link == 0) continue;
      assert(chunk_block_size(chunk_at(link)) == step_size(SMALL_STEPS + step));
      note_holder(census, chunk_at(link), CLASS_LARGE);
    }
  }
}

static unsigned has(const uint64_t bits[BLOCK_WORDS], unsigned index) {
  return (bits[index / 64] & bit_at(index)) != 0;
}

static void check_small(chunk *chunk, const claims *claims) {
  bool parked = LOAD(&chunk->parked, acquire);
  assert(claims->holders + parked == 1 && LOAD(&chunk->references, relaxed) == 1);
  uint64_t remote[BLOCK_WORDS];
  for (unsigned word = 0; word < BLOCK_WORDS; word++) {
    remote[word] = LOAD(&chunk->remote[word], acquire);
    assert((chunk->idle[word] & ~chunk->warm[word]) == 0);
    assert(!parked || (remote[word] | chunk->warm[word] | chunk->cold[word]) == 0);
  }
  uint64_t size = chunk_block_size(chunk);
  for (unsigned index = 0; index < MAX_BLOCKS; index++) {
    unsigned resident = LOAD(&chunk->live[index], relaxed) + has(claims->stacked, index) +
                        has(remote, index) + has(chunk->warm, index);
    assert(resident + has(chunk->cold, index) == (index < chunk->blocks));
    uint64_t start = chunk_address(chunk) + index * size;
    assert(resident == 0 || pages_missing(chunk->region, start, start + size) == 0);
  }
}

static void check_chunk(census *census, chunk *chunk) {
  uint64_t start = chunk_address(chunk);
  uint64_t size = chunk_block_size(chunk);
  assert(LOAD(&chunk->heap, relaxed) == LOAD(&census->heap->handle, relaxed));
  assert(round_up(chunk->blocks * size, UNIT_SIZE) == chunk->units * UNIT_SIZE);
  uint64_t live = 0;
  for (unsigned index = 0; index < MAX_BLOCKS; index++) live += LOAD(&chunk->live[index], relaxed);
  census->live_blocks += live;
  census->live_bytes += live * size;
  if (chunk->size_class < CLASS_COUNT) {
    check_small(chunk, claims_on(census, chunk));
  } else {
    assert(live + claims_on(census, chunk)->holders == 1);
    assert(pages_missing(chunk->region, start, start + size) == 0);
  }
}

static void check_region(census *census, region *region) {
  census->metadata_bytes += region->table_bytes;
  int64_t free_units = 0;
  uint64_t chunk_end = 0;
  for (uint64_t unit = 0; unit < region->unit_count; unit++) {
    unit_group *group = &region->groups[unit / GROUP_UNITS];
    bool described = LOAD(&group->described, relaxed);
    if (described) census->metadata_bytes += sizeof(chunk);
    bool claimed = (LOAD(&group->claimed, acquire) & bit_at(unit)) != 0;
    uint64_t word = LOAD(&region->words[unit], acquire);
    census->page_bytes += count_bits(region->pages[unit]) * PAGE_BIT_SIZE;
    assert(claimed == (word != 0));
    if (unit < chunk_end) {
      assert(word == LOAD(&region->words[unit - 1], relaxed) + BACK_OFFSET_ONE);
    } else if (claimed) {
      assert(back_offset(word) == 0 && (uint8_t)word == region->chunks[unit].size_class &&
             described);
      check_chunk(census, &region->chunks[unit]);
      chunk_end = unit + region->chunks[unit].units;
    } else {
      free_units++;
      assert(((LOAD(&group->warm, relaxed) & bit_at(unit)) != 0) == (region->pages[unit] != 0));
    }
  }
  assert(free_units == LOAD(&region->free_units, relaxed));
}

void tarn_heap_validate(int64_t handle) {
  heap *heap = heap_lock((uint64_t)handle);
  assert(heap != NULL);
  census census = {.heap = heap, .claims = calloc(claims_index(heap, NULL) + 1, sizeof(claims))};
  assert(census.claims != NULL);
  for (thread_heap *each = LOAD(&heap->thread_heaps, acquire); each; each = each->next) {
    note_thread_heap(&census, each);
  }
  note_chains(&census, heap->orphans);
  note_cache(&census);
  for (region *each = first_region(heap); each != NULL; each = next_region(each)) {
    check_region(&census, each);
  }

  tarn_stats stats;
  int64_t status = tarn_heap_stats(handle, &stats);
  assert(status == TARN_OK);
  assert((uint64_t)(stats.allocations - stats.frees) == census.live_blocks);
  assert((uint64_t)(stats.allocated_bytes - stats.freed_bytes) == census.live_bytes);
  uint64_t committed = census.page_bytes + census.metadata_bytes;
  if (heap->payer == heap && heap->index_users == 1) {
    assert((uint64_t)stats.metadata_bytes == census.metadata_bytes);
    assert((uint64_t)stats.committed_bytes == committed);
  }
  assert((uint64_t)stats.committed_bytes >= committed);  // a private heap shares the budget
  assert((uint64_t)stats.committed_bytes <= heap->space.budget->limit);
  free(census.claims);
  heap_unlock(heap);
}

#endif

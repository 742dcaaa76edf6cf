// Checks every invariant of docs/invariants.md that holds at rest.
#include <setjmp.h>
#include <stdlib.h>

#include "chunk/chunk.h"
#include "space/pages.h"
#include "thread/threads.h"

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
  const char *broken;
  jmp_buf give_up;  // past a broken invariant, walking on could loop or crash
} census;

#define REQUIRE(condition) require(census, condition, #condition)

static void require(census *census, bool holds, const char *text) {
  if (holds) return;
  census->broken = text;
  longjmp(census->give_up, 1);
}

static region *first_region(heap *heap) { return LOAD(&heap->space.regions, acquire); }
static region *next_region(region *region) { return LOAD(&region->next, acquire); }

// With NULL, the end of the array.
static uint64_t claims_index(census *census, const chunk *chunk) {
  uint64_t before = 0;
  for (region *each = first_region(census->heap); each != NULL; each = next_region(each)) {
    if (chunk != NULL && chunk->region == each) return before + (uint64_t)(chunk - each->chunks);
    before += each->unit_count;
  }
  REQUIRE(chunk == NULL);
  return before;
}

static claims *claims_on(census *census, chunk *chunk) {
  chunk_view view = {0};
  REQUIRE(lookup_chunk(chunk_address(chunk), &view) && view.chunk == chunk);
  return &census->claims[claims_index(census, chunk)];
}

static void note_holder(census *census, chunk *chunk, unsigned class_index) {
  REQUIRE(chunk->size_class == class_index);
  unsigned holders = ++claims_on(census, chunk)->holders;
  REQUIRE(holders == 1);  // also ends a chain that has a cycle
}

static void note_inbox(census *census, inbox *inbox) {
  int64_t length = 0;
  for (unsigned index = 0; index < CLASS_COUNT; index++) {
    for (chunk *each = chain_peek(&inbox->chains[index]); each != NULL; each = chain_after(each)) {
      note_holder(census, each, index);
      length++;
    }
  }
  REQUIRE(length == LOAD(&inbox->length, relaxed));
}

static void note_stack(census *census, const stack *stack, unsigned class_index) {
  REQUIRE(stack_count(stack) <= size_classes[class_index].stack);
  for (unsigned depth = 1; depth <= stack_count(stack); depth++) {
    block stacked = *(stack->top - depth);
    chunk_view view = {0};
    REQUIRE(lookup_chunk(stacked.address, &view));
    chunk *chunk = view.chunk;
    uint64_t index = (uint64_t)(stacked.live - chunk->live);
    REQUIRE(chunk->size_class == class_index && index < chunk->blocks);
    REQUIRE(stacked.address == chunk_address(chunk) + index * chunk_block_size(chunk));
    uint64_t *word = &claims_on(census, chunk)->stacked[index / 64];
    REQUIRE((*word & bit_at(index)) == 0);
    *word |= bit_at(index);
  }
}

static void note_thread_heap(census *census, thread_heap *local) {
  REQUIRE(!gate_is_busy(&local->gate) && local->stack_bytes <= local->stack_bytes_charged);
  if (local->handle != 0) census->metadata_bytes += THREAD_HEAP_BYTES + local->stack_bytes_charged;
  for (unsigned index = 0; index < CLASS_COUNT; index++) {
    note_stack(census, &local->stacks[index], index);
    if (local->owned[index] != NULL) note_holder(census, local->owned[index], index);
  }
  note_inbox(census, &local->inbox);
}

static void note_cache(census *census) {
  for (unsigned stripe = 0; stripe < CACHE_STRIPES; stripe++) {
    for (unsigned step = 0; step < CACHE_STEPS; step++) {
      chunk_link link = LOAD(&census->heap->cache.slots[stripe][step], acquire);
      if (link == 0) continue;
      REQUIRE(chunk_block_size(chunk_at(link)) == step_size(SMALL_STEPS + step));
      note_holder(census, chunk_at(link), CLASS_LARGE);
    }
  }
}

static unsigned has(const uint64_t bits[BLOCK_WORDS], unsigned index) {
  return (bits[index / 64] & bit_at(index)) != 0;
}

static void check_small(census *census, chunk *chunk) {
  const claims *claims = claims_on(census, chunk);
  bool parked = LOAD(&chunk->parked, acquire);
  REQUIRE(claims->holders + parked == 1 && LOAD(&chunk->references, relaxed) == 1);
  uint64_t remote[BLOCK_WORDS];
  for (unsigned word = 0; word < BLOCK_WORDS; word++) {
    remote[word] = LOAD(&chunk->remote[word], acquire);
    REQUIRE((chunk->idle[word] & ~chunk->warm[word]) == 0);
    REQUIRE(!parked || (remote[word] | chunk->warm[word] | chunk->cold[word]) == 0);
  }
  uint64_t size = chunk_block_size(chunk);
  for (unsigned index = 0; index < MAX_BLOCKS; index++) {
    unsigned resident = LOAD(&chunk->live[index], relaxed) + has(claims->stacked, index) +
                        has(remote, index) + has(chunk->warm, index);
    REQUIRE(resident + has(chunk->cold, index) == (index < chunk->blocks));
    uint64_t start = chunk_address(chunk) + index * size;
    REQUIRE(resident == 0 || pages_missing(chunk->region, start, start + size) == 0);
  }
}

static void check_chunk(census *census, chunk *chunk) {
  uint64_t start = chunk_address(chunk);
  uint64_t size = chunk_block_size(chunk);
  REQUIRE(LOAD(&chunk->heap, relaxed) == LOAD(&census->heap->handle, relaxed));
  REQUIRE(round_up(chunk->blocks * size, UNIT_SIZE) == chunk->units * UNIT_SIZE);
  uint64_t live = 0;
  for (unsigned index = 0; index < MAX_BLOCKS; index++) live += LOAD(&chunk->live[index], relaxed);
  census->live_blocks += live;
  census->live_bytes += live * size;
  if (chunk->size_class < CLASS_COUNT) {
    check_small(census, chunk);
  } else {
    REQUIRE(live + claims_on(census, chunk)->holders == 1);
    REQUIRE(pages_missing(chunk->region, start, start + size) == 0);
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
    census->page_bytes += count_bits(unit_pages(region, unit)) * PAGE_BIT_SIZE;
    REQUIRE(claimed == (word != 0));
    if (unit < chunk_end) {
      REQUIRE(word == LOAD(&region->words[unit - 1], relaxed) + BACK_OFFSET_ONE);
    } else if (claimed) {
      REQUIRE(back_offset(word) == 0 && (uint8_t)word == region->chunks[unit].size_class &&
              described);
      check_chunk(census, &region->chunks[unit]);
      chunk_end = unit + region->chunks[unit].units;
    } else {
      free_units++;
      REQUIRE(((LOAD(&group->warm, relaxed) & bit_at(unit)) != 0) ==
              (unit_pages(region, unit) != 0));
    }
  }
  REQUIRE(free_units == LOAD(&region->free_units, relaxed));
}

static void check_figures(census *census) {
  heap *heap = census->heap;
  tarn_stats stats;
  REQUIRE(tarn_heap_stats((int64_t)LOAD(&heap->handle, relaxed), &stats) == TARN_OK);
  REQUIRE((uint64_t)(stats.allocations - stats.frees) == census->live_blocks);
  REQUIRE((uint64_t)(stats.allocated_bytes - stats.freed_bytes) == census->live_bytes);
  uint64_t committed = census->page_bytes + census->metadata_bytes;
  if (heap->payer == heap && heap->index_users == 1) {
    REQUIRE((uint64_t)stats.metadata_bytes == census->metadata_bytes);
    REQUIRE((uint64_t)stats.committed_bytes == committed);
  }
  REQUIRE((uint64_t)stats.committed_bytes >= committed);  // a private heap shares the budget
  REQUIRE((uint64_t)stats.committed_bytes <= heap->payer->own_budget.limit);
}

static void take_census(census *census, thread_heap *thread_heaps) {
  if (setjmp(census->give_up) != 0) return;
  census->claims = calloc(claims_index(census, NULL) + 1, sizeof(claims));
  require(census, census->claims != NULL, "the validator has memory for its own notes");
  for (thread_heap *each = thread_heaps; each; each = each->next) note_thread_heap(census, each);
  note_inbox(census, &census->heap->orphans);
  note_cache(census);
  for (region *each = first_region(census->heap); each != NULL; each = next_region(each)) {
    check_region(census, each);
  }
  check_figures(census);
}

const char *tarn_heap_validate(int64_t handle) {
  heap *heap = heap_lock((uint64_t)handle);
  if (heap == NULL) return NULL;
  census census = {.heap = heap};
  // A thread that was joined may still be orphaning its chunks.
  thread_heap *all = LOAD(&heap->thread_heaps, acquire);
  for (thread_heap *each = all; each; each = each->next) os_lock(&each->lock, RANK_THREAD_HEAP);
  take_census(&census, all);
  for (thread_heap *each = all; each; each = each->next) thread_heap_unlock(each);
  free(census.claims);
  heap_unlock(heap);
  return census.broken;
}

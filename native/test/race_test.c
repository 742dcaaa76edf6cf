// The protocols under real threads. Blocks pass between threads through shared slots.
#include <sched.h>

#include "space/lookup.h"
#include "support.h"

enum { SLOTS = 512, WORKERS = 4 };

static int64_t heap;
static _Atomic int64_t slots[SLOTS];
static _Atomic unsigned working;
static _Atomic uint64_t seeds;

static void swap_into_slot(uint64_t *seed, int64_t address) {
  int64_t previous = EXCHANGE(&slots[next_random(seed) % SLOTS], address, acq_rel);
  if (previous != 0) release_marked(heap, previous);
}

static void empty_slots(void) {
  for (unsigned index = 0; index < SLOTS; index++) {
    int64_t address = EXCHANGE(&slots[index], 0, acq_rel);
    if (address != 0) release_marked(heap, address);
  }
}

static void churn(unsigned rounds, int64_t most) {
  uint64_t seed = FETCH(add, &seeds, 1, relaxed);
  for (unsigned round = 0; round < rounds; round++) {
    int64_t size = random_size(&seed, most);
    swap_into_slot(&seed, (round % 2 == 0 ? allocate_marked : allocate_marked_owned)(heap, size));
  }
}

static void (*work)(unsigned);
static void (*meddle)(uint64_t *);

static void work_or_meddle(unsigned thread) {
  if (thread < WORKERS) {
    work(thread);
    FETCH(sub, &working, 1, relaxed);
    return;
  }
  uint64_t seed = thread;
  while (LOAD(&working, relaxed) > 0) meddle(&seed);
}

// Runs WORKERS workers, and two more threads that meddle without pause until those are done.
static tarn_stats race(void (*worker)(unsigned), void (*meddler)(uint64_t *)) {
  heap = open_heap(NO_LIMIT);
  work = worker;
  meddle = meddler;
  STORE(&working, WORKERS, relaxed);
  run_threads(WORKERS + 2, work_or_meddle);
  validate(heap);
  empty_slots();
  tarn_stats stats = stats_of(heap);
  close_empty(heap);
  return stats;
}

static void trim(uint64_t *seed) {
  CHECK(next_random(seed) % 2 == 0 ? trim_now(heap) >= 0 : trim_aged(heap) >= TARN_RETRY);
  tarn_stats stats = stats_of(heap);
  CHECK(stats.allocations >= stats.frees && stats.live_bytes >= 0);
  CHECK(stats.least_live_blocks <= SLOTS + WORKERS * 3);
}

// Growing blocks skip the warm cache, so every one of these is a claim and a release.
static void claim_with_own_stride(unsigned thread) {
  static const int64_t strides[WORKERS] = {1, 3, 7, 65};
  int64_t size = strides[thread] * (int64_t)UNIT_SIZE;
  uint64_t seed = thread;
  for (unsigned round = 0; round < 10000; round++) {
    int64_t address = tarn_allocate(heap, size, 1, TARN_GROWING, NO_LIMIT);
    CHECK(address > 0 && tarn_block_size(heap, address) == size);
    for (int64_t offset = 0; offset < size; offset += (int64_t)UNIT_SIZE) {
      CHECK((int64_t)chunk_address(chunk_of((uint64_t)(address + offset))) == address);
    }
    mark(address, 16);
    if (round % 8 == 0) {
      swap_into_slot(&seed, address);
    } else {
      release_marked(heap, address);
    }
  }
}

static void claims_of_different_strides_never_overlap(void) {
  CHECK(race(claim_with_own_stride, trim).allocations == (int64_t)WORKERS * 10000);
}

static void churn_all_sizes(unsigned thread) { churn(20000, thread == 0 ? MB(1) : KB(32)); }

static void look_up_near_a_block(uint64_t *seed) {
  uint64_t near = (uint64_t)LOAD(&slots[next_random(seed) % SLOTS], relaxed);
  chunk_view view;
  if (!lookup_chunk(near + next_random(seed) % MIB, &view)) {
    trim(seed);
    return;
  }
  CHECK(view.zone == (uint64_t)heap);
  if (view.size_class < CLASS_COUNT) {
    const size_class *shape = &size_classes[view.size_class];
    CHECK(view.block_size == shape->size);
    CHECK(view.offset < shape->units * UNIT_SIZE);
  } else {
    CHECK(view.offset < round_up(view.block_size, UNIT_SIZE));
  }
}

static void map_heap(uint64_t *seed) {
  enum { ROOM = 4096 };
  static _Thread_local tarn_extent extents[ROOM];
  int64_t length = tarn_heap_map(heap, extents, ROOM);
  for (int64_t index = 0; index < length && index < ROOM; index++) {
    tarn_extent *each = &extents[index];
    CHECK(each->live_blocks <= each->blocks && each->blocks * each->block_size <= each->size);
    CHECK(each->address == each->region || each->address == each[-1].address + each[-1].size);
  }
  trim(seed);
}

static void a_map_of_a_running_heap_is_consistent(void) {
  CHECK(race(churn_all_sizes, map_heap).remote_frees > 0);
}

static void lookups_never_see_a_torn_descriptor(void) {
  CHECK(race(churn_all_sizes, look_up_near_a_block).returned_bytes > 0);
}

static void trims_without_pause_lose_no_byte(void) {
  tarn_stats stats = race(churn_all_sizes, trim);
  CHECK(stats.takeovers > 0 && stats.returned_bytes > 0);
}

static void live_briefly(unsigned thread) { churn(60 + thread, KB(4)); }

static void start_short_threads(unsigned thread) {
  for (unsigned round = 0; round < 150; round++) run_threads(1 + thread % 2, live_briefly);
}

static void free_from_a_slot(uint64_t *seed) {
  swap_into_slot(seed, 0);
  (void)sched_yield();
}

static void remote_frees_survive_owner_exit(void) {
  tarn_stats stats = race(start_short_threads, free_from_a_slot);
  CHECK(stats.adoptions > 0 && stats.allocations == stats.frees);
}

static void adoption_races_with_scrubs(void) {
  CHECK(race(start_short_threads, trim).adoptions > 0);
}

static _Atomic int64_t wins;

static void free_every_slot(unsigned thread) {
  (void)thread;
  for (unsigned index = 0; index < SLOTS; index++) {
    if (release(heap, LOAD(&slots[index], relaxed)) == TARN_OK) FETCH(add, &wins, 1, relaxed);
  }
}

static void one_of_several_racing_frees_wins(void) {
  heap = open_heap(NO_LIMIT);
  uint64_t seed = 5;
  for (unsigned round = 0; round < 50; round++) {
    for (unsigned index = 0; index < SLOTS; index++) {
      STORE(&slots[index], allocate(heap, random_size(&seed, MB(1))), relaxed);
    }
    run_threads(WORKERS, free_every_slot);
    CHECK(EXCHANGE(&wins, 0, relaxed) == SLOTS);
  }
  for (unsigned index = 0; index < SLOTS; index++) STORE(&slots[index], 0, relaxed);
  close_empty(heap);
}

static void allocate_until_closed(unsigned thread) {
  uint64_t seed = FETCH(add, &seeds, 1, relaxed);
  for (unsigned round = 0;; round++) {
    if (thread == 0 && round == 100) CHECK(tarn_heap_close(heap) == TARN_OK);
    int64_t size = random_size(&seed, KB(512));
    int64_t address = allocate(heap, size);
    if (address == TARN_CLOSED) return;
    mark(address, size);
    swap_into_slot(&seed, address);
  }
}

static void closing_races_with_allocation(void) {
  for (unsigned round = 0; round < 30; round++) {
    heap = open_heap(NO_LIMIT);
    run_threads(WORKERS, allocate_until_closed);
    validate(heap);
    empty_slots();
    CHECK(trim_now(heap) == TARN_CLOSED);
  }
}

// Each thread holds one block at a time, so a request that reclaims must always get its room.
static void allocate_at_the_limit(unsigned thread) {
  uint64_t seed = thread;
  for (unsigned round = 0; round < 3000; round++) {
    int64_t size = KB(100) + random_size(&seed, KB(100));
    int64_t address = allocate(heap, size);
    if (address == TARN_OVER_CEILING)
      address = tarn_allocate(heap, size, 1, TARN_RECLAIM, NO_LIMIT);
    CHECK(address > 0);
    mark(address, size);
    release_marked(heap, address);
  }
}

static void a_thread_that_makes_room_gets_it(void) {
  heap = open_heap(MB(1));
  run_threads(WORKERS, allocate_at_the_limit);
  CHECK(stats_of(heap).takeovers > 0);
  close_empty(heap);
}

int main(void) {
  RUN(a_thread_that_makes_room_gets_it);
  RUN(claims_of_different_strides_never_overlap);
  RUN(lookups_never_see_a_torn_descriptor);
  RUN(a_map_of_a_running_heap_is_consistent);
  RUN(trims_without_pause_lose_no_byte);
  RUN(remote_frees_survive_owner_exit);
  RUN(adoption_races_with_scrubs);
  RUN(one_of_several_racing_frees_wins);
  RUN(closing_races_with_allocation);
}

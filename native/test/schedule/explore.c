// Explores interleavings of short random programs on the real allocator.
//
//   explore [COUNT [FIRST_SEED]]
//
// A failure prints its seed, and `explore 1 SEED` replays it.
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "../support.h"
#include "scheduler.h"
#include "space/lookup.h"

enum { THREADS = 3, SLOTS = 8, STEPS = 12 };

// Few kinds of block, so that threads meet. The small ones have 3 blocks to a chunk and a stack of
// 2, so chunks fill, park, wake and drain within a few steps.
static const int64_t sizes[] = {KB(260), KB(260), KB(260), KB(220), KB(300), KB(4100)};

static uint64_t seed;
static int64_t heap;
static int64_t slots[SLOTS];  // no atomics: a simulated thread loses the CPU only at one
static int64_t last_freed;
static unsigned kinds;
static bool closed;
static bool tight;
static char failure[64];

static void print_seed(int number) {
  if (write(STDERR_FILENO, failure, strlen(failure)) < 0) _exit(1);
  _exit(128 + number);
}

// As a handle would: 0 for a raw block, and for an owned one the size to free it with. It is in the
// block's second word.
static int64_t *owned_size_of(int64_t address) { return (int64_t *)address + 1; }

static int64_t try_allocate(int64_t size, int64_t flags) {
  must_not_wait(true);
  int64_t address = (flags == 0 ? tarn_try_allocate : tarn_try_allocate_owned)(heap, size);
  must_not_wait(false);
  if (address == TARN_RETRY || address == TARN_PICKED)
    address = tarn_allocate(heap, size, 1, flags, tight ? MB(2) : NO_LIMIT);
  // What is live always leaves room for it, so whatever the others do, this must get that room.
  return address != TARN_OVER_CEILING
             ? address
             : tarn_allocate(heap, size, 1, flags | TARN_RECLAIM, seed % 2 == 0 ? 0 : MB(3));
}

static int64_t try_free(int64_t address) {
  must_not_wait(true);
  int64_t status = tarn_try_free(heap, address);
  must_not_wait(false);
  return status != TARN_RETRY ? status : tarn_free(heap, address);
}

static int64_t try_free_owned(int64_t address, int64_t size) {
  must_not_wait(true);
  int64_t status = tarn_try_free_owned(heap, address, size);
  must_not_wait(false);
  return status != TARN_RETRY ? status : tarn_free_owned(heap, address, size);
}

static void replace(uint64_t slot, int64_t address) {
  simulated_fence(SITE);  // as any real way to hand a block to another thread would
  int64_t old = slots[slot];
  slots[slot] = address;
  if (old == 0) return;
  CHECK(*(int64_t *)old == ~old);
  *(int64_t *)old = 0;
  last_freed = old;
  int64_t size = *owned_size_of(old);
  CHECK(size == 0 || try_free(old) == TARN_NOT_LIVE);
  CHECK((size == 0 ? try_free(old) : try_free_owned(old, size)) == TARN_OK);
}

static void allocate_into(uint64_t slot, int64_t size) {
  bool owned = slot % 2 == 1;
  int64_t address = try_allocate(size, owned ? TARN_OWNED : 0);
  if (address == TARN_CLOSED && closed) return;
  CHECK(address > 0 && *(int64_t *)address == 0);  // or another thread has this block too
  *(int64_t *)address = ~address;
  *owned_size_of(address) = owned ? size : 0;
  replace(slot, address);
}

static void resize(uint64_t slot) {
  int64_t address = slots[slot];
  if (address == 0) return;
  slots[slot] = 0;
  bool owned = *owned_size_of(address) != 0;
  int64_t size = (owned ? tarn_owned_size : tarn_block_size)(heap, address) + KB(70);
  int64_t flags = (owned ? TARN_OWNED : 0) | (tight ? TARN_RECLAIM : 0);
  int64_t status = tarn_extend(heap, address, size, flags, NO_LIMIT);
  CHECK(status == TARN_OK || status == TARN_NO_ROOM || (status == TARN_CLOSED && closed));
  if (owned) *owned_size_of(address) = TARN_ANY_SIZE;
  if (owned && slot % 4 == 1) {
    status = tarn_shrink(heap, address, KB(304));
    CHECK(status == TARN_OK || (status == TARN_CLOSED && closed) ||
          (status == TARN_OVER_CEILING && tight));
  }
  replace(slot, address);
}

// The address may be in any state by now, or in a new chunk.
static void look_up_stale(void) {
  chunk_view view;
  if (!lookup_chunk((uint64_t)last_freed, &view)) return;
  CHECK(view.zone == (uint64_t)heap);
  CHECK(view.size_class == CLASS_LARGE ? view.block_size >= (uint64_t)KB(300)
                                       : view.block_size == size_classes[view.size_class].size);
}

// Each thread has at most one block in its hands, besides those in the slots.
static void read_stats(void) {
  tarn_stats stats;
  if (tarn_heap_stats(heap, &stats) != TARN_OK) return;
  CHECK(stats.allocations >= stats.frees && stats.least_live_blocks <= SLOTS + THREADS);
}

static void random_program(unsigned thread) {
  uint64_t state = seed * THREADS + thread;
  for (unsigned step = 0; step < STEPS; step++) {
    uint64_t slot = next_random(&state) % SLOTS;
    uint64_t choice = next_random(&state) % 32;
    if (choice < 14) {
      allocate_into(slot, sizes[next_random(&state) % kinds]);
    } else if (choice < 24) {
      replace(slot, 0);
    } else if (choice < 28) {
      (void)tarn_heap_trim(heap, (int64_t)(choice % 2), slot % 2 == 0 ? NO_LIMIT : 0);
    } else if (choice < 30) {
      look_up_stale();
      read_stats();
    } else if (choice < 31) {
      resize(slot);
    } else if (seed % 8 == 0 && !closed) {
      closed = true;
      CHECK(tarn_heap_close(heap) == TARN_OK);
    }
  }
}

static unsigned wins;

// Frees the same block on every thread. None allocates, so it is never handed out again.
static void racing_free(unsigned thread) {
  (void)thread;
  bool won = try_free(slots[0]) == TARN_OK;
  wins += won;
  (void)trim_now(heap);
}

static void allocate_one(unsigned thread) { allocate_into(thread, sizes[seed / 16 % 6]); }

static void free_all(unsigned thread) {
  for (uint64_t slot = thread; slot < SLOTS; slot++) replace(slot, 0);
}

static uint64_t explore(void) {
  (void)snprintf(failure, sizeof failure, "failed with seed %llu\n", (unsigned long long)seed);
  kinds = (unsigned)(3 + seed / 16 % 4);
  tight = kinds < 6 && seed % 3 == 0 && seed % 16 != 1;
  heap = open_heap(tight ? MB(4) : NO_LIMIT);
  membarrier_withdrawn = seed % 7 == 0;
  STORE(&os_has_membarrier, seed % 49 != 0, relaxed);
  closed = false;
  last_freed = 0;
  uint64_t trace = 0;
  if (seed % 16 == 1) {
    (void)simulate(seed, 1, allocate_one);
    wins = 0;
    *(int64_t *)slots[0] = 0;
    trace = simulate(seed, THREADS, racing_free);
    CHECK(wins == 1);
    slots[0] = 0;
  } else {
    trace = simulate(seed, THREADS, random_program);
  }
  validate(heap);
  (void)simulate(seed, 1, free_all);
  if (closed) {
    CHECK(trim_now(heap) == TARN_CLOSED);
  } else {
    close_empty(heap);
  }
  return trace;
}

int main(int argc, char **argv) {
  uint64_t count = argc > 1 ? strtoull(argv[1], NULL, 10) : 20000;
  uint64_t first = argc > 2 ? strtoull(argv[2], NULL, 10) : 0;
  CHECK(signal(SIGABRT, print_seed) != SIG_ERR && signal(SIGSEGV, print_seed) != SIG_ERR);
  // Thread heaps and regions outlive a heap. These runs make all there will be, so that a seed
  // behaves the same whatever ran before it.
  for (seed = 1000; seed < 1064; seed++) (void)explore();

  seed = first;
  uint64_t trace = explore();
  CHECK(explore() == trace);

  clock_t start = clock();
  for (seed = first; seed < first + count; seed++) (void)explore();
  double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
  printf("%llu interleavings, %.0f a second\n", (unsigned long long)count, (double)count / seconds);
}

// Prints the nanoseconds that one allocator takes to allocate a block, write to it and free one.
//
//   blocks_bench ROW CONTENDER
//
// ROW is a size, "mixed" or "elsewhere". The contender "tarn" has owned blocks, and "raw" raw ones.
// A peer other than glibc must be in LD_PRELOAD, and gets the size too if it has a free that uses
// it.
#include <dlfcn.h>
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "tarn.h"

enum { SIZES = 1 << 16, MIXED_LIVE = 3000, QUEUE = 1024, ROUND = 100000, LINE = 128 };
#define WARM_UP_NANOS 5e7
#define TIMED_NANOS 15e7

static int64_t heap;  // 0 when a peer runs
static bool owned;
static void (*peer_sized_free)(void *, size_t);  // NULL where a peer has none
static void *(*peer_malloc)(size_t);
static void (*peer_free)(void *);

static uint32_t sizes[SIZES];
static void *live[MIXED_LIVE];
static uint32_t live_sizes[MIXED_LIVE];
static uint64_t live_count = 1;
static _Alignas(LINE) _Atomic(void *) queue[QUEUE];

static inline void *allocate(uint32_t size) {
  int64_t address = owned       ? tarn_allocate_owned(heap, size, INT64_MAX)
                    : heap != 0 ? tarn_allocate(heap, size, 1, 0, INT64_MAX)
                                : (int64_t)peer_malloc(size);
  if (address <= 0) abort();
  *(volatile char *)address = 1;
  return (void *)address;
}

static inline void release(void *block, uint32_t size) {
  if (owned) {
    if (tarn_free_owned(heap, (int64_t)block, size) != TARN_OK) abort();
  } else if (peer_sized_free != NULL) {
    peer_sized_free(block, size);
  } else if (heap == 0) {
    peer_free(block);
  } else if (tarn_free(heap, (int64_t)block) != TARN_OK) {
    abort();
  }
}

// Knuth's MMIX generator; the high half is the random one.
static inline uint64_t next_random(uint64_t *state) {
  *state = *state * 6364136223846793005U + 1442695040888963407U;
  return *state >> 32;
}

static void replace_live(uint64_t first) {
  uint64_t state = first;
  for (uint64_t step = first; step < first + ROUND; step++) {
    uint64_t slot = next_random(&state) * live_count >> 32;
    release(live[slot], live_sizes[slot]);
    live_sizes[slot] = sizes[step % SIZES];
    live[slot] = allocate(live_sizes[slot]);
  }
}

static void hand_over(uint64_t first) {
  for (uint64_t step = first; step < first + ROUND; step++) {
    // Looking a quarter ahead keeps the two threads off each other's cache lines in a full queue.
    while (step % (QUEUE / 4) == 0 &&
           atomic_load_explicit(&queue[(step + QUEUE / 4 - 1) % QUEUE], memory_order_acquire)) {
    }
    atomic_store_explicit(&queue[step % QUEUE], allocate(sizes[step % SIZES]),
                          memory_order_release);
  }
}

static void *free_all(void *unused) {
  for (uint64_t step = 0;; step++) {
    void *block = NULL;
    while ((block = atomic_load_explicit(&queue[step % QUEUE], memory_order_acquire)) == NULL) {
    }
    atomic_store_explicit(&queue[step % QUEUE], NULL, memory_order_release);
    release(block, sizes[step % SIZES]);
  }
  return unused;
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static double run_for(double nanos, void (*round)(uint64_t)) {
  static uint64_t done;
  uint64_t before = done;
  double start = now();
  for (; now() - start < nanos; done += ROUND) round(done);
  return (now() - start) / (double)(done - before);
}

// The loader only warns of a preload that it cannot find, and glibc would run in the peer's name.
static bool find_peer(const char *name) {
  bool mimalloc = strcmp(name, "mimalloc") == 0;
  void *found = dlsym(RTLD_DEFAULT, mimalloc ? "mi_malloc" : "malloc");
  peer_malloc = found;
  peer_free = dlsym(RTLD_DEFAULT, mimalloc ? "mi_free" : "free");
  if (strcmp(name, "tcmalloc") == 0) peer_sized_free = dlsym(RTLD_DEFAULT, "tc_free_sized");
  if (strcmp(name, "jemalloc") == 0) peer_sized_free = dlsym(RTLD_DEFAULT, "_ZdlPvm");
  Dl_info library;
  return found != NULL && dladdr(found, &library) != 0 &&
         strstr(library.dli_fname, strcmp(name, "glibc") == 0 ? "libc.so" : name) != NULL;
}

// Without a fixed size, every doubling from 16 B to 64 KiB is as likely as any other.
static void draw_sizes(uint32_t fixed) {
  uint64_t state = 1;
  for (unsigned index = 0; index < SIZES; index++) {
    double drawn = exp2(4 + 12 * ldexp((double)next_random(&state), -32));
    sizes[index] = fixed != 0 ? fixed : (uint32_t)drawn;
  }
}

int main(int count, char **arguments) {
  if (count != 3) return 2;
  const char *row = arguments[1];
  owned = strcmp(arguments[2], "tarn") == 0;
  if (owned || strcmp(arguments[2], "raw") == 0) {
    heap = tarn_heap_open(8LL << 30);
  } else if (!find_peer(arguments[2])) {
    (void)fprintf(stderr, "%s is not installed; see docs/benchmarks.md\n", arguments[2]);
    return 1;
  }
  draw_sizes((uint32_t)strtoul(row, NULL, 10));
  if (strcmp(row, "mixed") == 0) live_count = MIXED_LIVE;
  for (unsigned index = 0; index < live_count; index++) {
    live_sizes[index] = sizes[index];
    live[index] = allocate(sizes[index]);
  }
  void (*round)(uint64_t) = strcmp(row, "elsewhere") == 0 ? hand_over : replace_live;
  pthread_t freer = 0;
  if (round == hand_over && pthread_create(&freer, NULL, free_all, NULL) != 0) abort();
  (void)run_for(WARM_UP_NANOS, round);
  printf("%f\n", run_for(TIMED_NANOS, round));
  (void)fflush(stdout);
  _Exit(0);  // the other thread is still in the allocator, so no destructor may run
}

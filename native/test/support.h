// What the C tests share. They are built with assertions on, and any failure aborts.
#pragma once

#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>

#include "base/base.h"
#include "tarn.h"

#define NO_LIMIT INT64_MAX
#define KB(n) ((int64_t)(n) << 10)
#define MB(n) ((int64_t)(n) << 20)

#define RUN(test) (puts(#test), (void)fflush(stdout), (test)())
#define CHECK(condition) check(condition, #condition, __FILE__, __LINE__)
void check(bool holds, const char *text, const char *file, int line);

int64_t open_heap(int64_t limit);

void validate(int64_t heap);

// Validates the heap, checks that nothing is live and that a trim leaves nothing, and closes it.
void close_empty(int64_t heap);

// The fast path and then the slow one. These return a status on failure.
int64_t allocate_aligned(int64_t heap, int64_t size, int64_t alignment);
int64_t allocate(int64_t heap, int64_t size);
int64_t release(int64_t heap, int64_t address);

// A block that carries its size and a pattern on every page, and the check of both. The release
// takes either kind.
int64_t allocate_marked(int64_t heap, int64_t size);
int64_t allocate_marked_owned(int64_t heap, int64_t size);
void mark(int64_t address, int64_t size);
void release_marked(int64_t heap, int64_t address);

tarn_stats stats_of(int64_t heap);
int64_t live_blocks(int64_t heap);
int64_t data_bytes(int64_t heap);  // committed, less metadata
int64_t trim_now(int64_t heap);
int64_t trim_aged(int64_t heap);

uint64_t resident_bytes(uint64_t start, uint64_t size);
int64_t process_rss(void);  // its anonymous pages

// splitmix64, by Steele, Lea and Flood.
uint64_t next_random(uint64_t *state);
// Between 16 and `most`, with each doubling about as likely as any other.
int64_t random_size(uint64_t *state, int64_t most);

// Runs `body(0)` to `body(count - 1)` on threads of their own, and waits until they have exited.
void run_threads(unsigned count, void (*body)(unsigned));

// A thread that sleeps between jobs. It starts with its first, and worker_run waits for each.
typedef struct worker {
  bool started;
  pthread_t thread;
  sem_t asked;
  sem_t done;
  void (*job)(unsigned);
  unsigned argument;
} worker;

void worker_run(worker *worker, void (*job)(unsigned), unsigned argument);
void worker_exit(worker *worker);

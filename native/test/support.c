#include "support.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

void check(bool holds, const char *text, const char *file, int line) {
  if (holds) return;
  (void)fprintf(stderr, "%s:%d: failed: %s\n", file, line, text);
  abort();
}

int64_t open_heap(int64_t limit) {
  int64_t heap = tarn_heap_open(limit);
  CHECK(heap > 0);
  return heap;
}

void validate(int64_t heap) {
  const char *broken = tarn_heap_validate(heap);
  check(broken == NULL, broken, "the validator", 0);
}

void close_empty(int64_t heap) {
  validate(heap);
  CHECK(live_blocks(heap) == 0);
  (void)trim_now(heap);
  validate(heap);
  CHECK(stats_of(heap).committed_bytes == 0);
  CHECK(tarn_heap_close(heap) == TARN_OK);
}

int64_t allocate_aligned(int64_t heap, int64_t size, int64_t alignment) {
  int64_t address = tarn_try_allocate_aligned(heap, size, alignment);
  return address != TARN_RETRY ? address : tarn_allocate(heap, size, alignment, 0, NO_LIMIT);
}

int64_t allocate(int64_t heap, int64_t size) { return tarn_allocate(heap, size, 1, 0, NO_LIMIT); }

int64_t release(int64_t heap, int64_t address) { return tarn_free(heap, address); }

enum { WORDS_PER_PAGE = 512 };

void mark(int64_t address, int64_t size) {
  int64_t *words = (int64_t *)address;
  words[0] = size;
  for (int64_t index = 1; index < size / 8; index += WORDS_PER_PAGE) words[index] = address ^ size;
  words[size / 8 - 1] = address ^ size;
}

int64_t allocate_marked(int64_t heap, int64_t size) {
  int64_t address = allocate(heap, size);
  CHECK(address > 0);
  mark(address, size);
  return address;
}

int64_t allocate_marked_owned(int64_t heap, int64_t size) {
  int64_t address = tarn_allocate_owned(heap, size, NO_LIMIT);
  CHECK(address > 0);
  mark(address, size);
  return address;
}

void release_marked(int64_t heap, int64_t address) {
  int64_t *words = (int64_t *)address;
  int64_t size = words[0];
  bool owned = tarn_block_size(heap, address) == TARN_NOT_LIVE;
  CHECK(size >= 16 && size <= (owned ? tarn_owned_size : tarn_block_size)(heap, address));
  for (int64_t index = 1; index < size / 8; index += WORDS_PER_PAGE) {
    CHECK(words[index] == (address ^ size));
  }
  CHECK(words[size / 8 - 1] == (address ^ size));
  words[0] = 0;
  CHECK((owned ? tarn_free_owned(heap, address, size) : release(heap, address)) == TARN_OK);
}

tarn_stats stats_of(int64_t heap) {
  tarn_stats stats;
  CHECK(tarn_heap_stats(heap, &stats) == TARN_OK);
  return stats;
}

int64_t live_blocks(int64_t heap) {
  tarn_stats stats = stats_of(heap);
  return stats.allocations - stats.frees;
}

int64_t data_bytes(int64_t heap) {
  tarn_stats stats = stats_of(heap);
  return stats.committed_bytes - stats.metadata_bytes;
}

int64_t trim_now(int64_t heap) { return tarn_heap_trim(heap, TARN_TRIM_NOW, NO_LIMIT); }
int64_t trim_aged(int64_t heap) { return tarn_heap_trim(heap, TARN_TRIM_AGED, NO_LIMIT); }

uint64_t resident_bytes(uint64_t start, uint64_t size) {
  uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE);
  uint64_t pages = (round_up(start + size, page) - round_down(start, page)) / page;
  unsigned char *flags = calloc(pages, 1);
  CHECK(flags != NULL && mincore((void *)round_down(start, page), pages * page, flags) == 0);
  uint64_t resident = 0;
  for (uint64_t index = 0; index < pages; index++) resident += (flags[index] & 1) * page;
  free(flags);
  return resident;
}

int64_t process_rss(void) {
  FILE *file = fopen("/proc/self/smaps_rollup", "r");
  CHECK(file != NULL);
  char line[128];
  int64_t kibibytes = 0;
  while (fgets(line, sizeof line, file) != NULL) {
    if (strncmp(line, "Anonymous:", 10) == 0) kibibytes = strtoll(line + 10, NULL, 10);
  }
  CHECK(fclose(file) == 0);
  return KB(kibibytes);
}

uint64_t next_random(uint64_t *state) {
  uint64_t mixed = *state += 0x9e3779b97f4a7c15U;
  mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9U;
  mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111ebU;
  return mixed ^ (mixed >> 31);
}

int64_t random_size(uint64_t *state, int64_t most) {
  uint64_t bound = (uint64_t)most >> next_random(state) % (highest_bit((uint64_t)most) - 3);
  return (int64_t)max_of(16, next_random(state) % (bound + 1));
}

typedef struct job {
  pthread_t thread;
  void (*body)(unsigned);
  unsigned index;
} job;

static void *run_job(void *argument) {
  job *own = argument;
  own->body(own->index);
  return NULL;
}

static void *serve(void *argument) {
  worker *own = argument;
  for (;;) {
    while (sem_wait(&own->asked) != 0) continue;
    if (own->job == NULL) return NULL;
    own->job(own->argument);
    CHECK(sem_post(&own->done) == 0);
  }
}

void worker_run(worker *worker, void (*job)(unsigned), unsigned argument) {
  if (!worker->started) {
    CHECK(sem_init(&worker->asked, 0, 0) == 0 && sem_init(&worker->done, 0, 0) == 0);
    CHECK(pthread_create(&worker->thread, NULL, serve, worker) == 0);
    worker->started = true;
  }
  worker->job = job;
  worker->argument = argument;
  CHECK(sem_post(&worker->asked) == 0);
  while (sem_wait(&worker->done) != 0) continue;
}

void worker_exit(worker *worker) {
  if (!worker->started) return;
  worker->job = NULL;
  worker->started = false;
  CHECK(sem_post(&worker->asked) == 0 && pthread_join(worker->thread, NULL) == 0);
}

void run_threads(unsigned count, void (*body)(unsigned)) {
  job jobs[count];
  for (unsigned index = 0; index < count; index++) {
    jobs[index] = (job){.body = body, .index = index};
    CHECK(pthread_create(&jobs[index].thread, NULL, run_job, &jobs[index]) == 0);
  }
  for (unsigned index = 0; index < count; index++) {
    CHECK(pthread_join(jobs[index].thread, NULL) == 0);
  }
}

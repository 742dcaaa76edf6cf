// All that is not live can be reclaimed, whatever came before.
#include <stdlib.h>
#include <string.h>

#include "heap/heap.h"
#include "space/lookup.h"
#include "support.h"

enum { HEAPS = 3, WORKERS = 6, SLOTS = 600, STEPS = 400 };

typedef struct subject {
  int64_t id;
  int64_t limit;
  bool closed;
  int64_t blocks[SLOTS];
} subject;

static subject subjects[HEAPS];
static worker workers[WORKERS];
static uint64_t state;

static uint64_t draw(uint64_t below) { return next_random(&state) % below; }

static int by_value(const void *one, const void *other) {
  return (*(const uint64_t *)one > *(const uint64_t *)other) -
         (*(const uint64_t *)one < *(const uint64_t *)other);
}

static uint64_t add_pages(uint64_t *pages, uint64_t count, uint64_t start, uint64_t size) {
  for (uint64_t page = start / os_page_size; page * os_page_size < start + size; page++)
    pages[count++] = page;
  return count;
}

// From the live blocks alone: their pages, their descriptors' pages and their regions' tables.
static int64_t needed_bytes(const subject *subject) {
  static uint64_t pages[1 << 16];
  uint64_t count = 0;
  for (unsigned slot = 0; slot < SLOTS; slot++) {
    uint64_t address = (uint64_t)subject->blocks[slot];
    if (address == 0) continue;
    chunk *chunk = chunk_of(address);
    count = add_pages(pages, count, address, chunk_block_size(chunk));
    count = add_pages(pages, count, (uintptr_t)chunk, sizeof(*chunk));
    count = add_pages(pages, count, (uintptr_t)chunk->region->words, chunk->region->table_bytes);
  }
  qsort(pages, count, sizeof(uint64_t), by_value);
  int64_t needed = 0;
  for (uint64_t index = 0; index < count; index++) {
    if (index == 0 || pages[index] != pages[index - 1]) needed += (int64_t)os_page_size;
  }
  return needed;
}

// Every live byte has been written, so its page is resident; no other data page may be.
static void check_trimmed(const subject *subject) {
  validate(subject->id);
  CHECK(stats_of(subject->id).committed_bytes == needed_bytes(subject));
  uint64_t resident = 0;
  FOR_EACH_REGION(each, &heap_find((uint64_t)subject->id)->zones[USER_ZONE].space) {
    resident += resident_bytes(each->base, LOAD(&each->writable_units, relaxed) * UNIT_SIZE);
  }
  CHECK((int64_t)resident == data_bytes(subject->id));
}

// As the Java side asks: plainly, and then with everything reclaimed.
static void allocate_into(subject *subject, int64_t *slot, int64_t size) {
  int64_t alignment = draw(16) == 0 ? (int64_t)1 << draw(22) : 1;
  int64_t flags = draw(8) == 0 ? TARN_GROWING : 0;
  int64_t address = tarn_allocate(subject->id, size, alignment, flags, NO_LIMIT);
  if (address < 0)
    address = tarn_allocate(subject->id, size, alignment, flags | TARN_RECLAIM, NO_LIMIT);
  if (address <= 0) {
    CHECK(address == TARN_OVER_CEILING);
    // Its class or alignment, a thread heap, descriptors and a new region's tables.
    int64_t most = (int64_t)round_up((uint64_t)(size + size / 8),
                                     (uint64_t)min_of((uint64_t)alignment, UNIT_SIZE)) +
                   12 * (int64_t)os_page_size;
    CHECK(needed_bytes(subject) + most > subject->limit);
    CHECK(stats_of(subject->id).floor_bytes == needed_bytes(subject));
    return;
  }
  memset((void *)address, 1, (size_t)tarn_block_size(subject->id, address));
  mark(address, size);
  *slot = address;
}

static void grow(subject *subject, int64_t address) {
  int64_t had = tarn_block_size(subject->id, address);
  if (tarn_extend(subject->id, address, had + (int64_t)draw(100000), TARN_RECLAIM, NO_LIMIT) ==
      TARN_OK) {
    memset((char *)address + had, 1, (size_t)(tarn_block_size(subject->id, address) - had));
  }
}

// A burst of sizes that are alike, so that one burst's leftovers meet another size.
static void fill_some(unsigned index) {
  subject *subject = &subjects[index];
  int64_t most = (int64_t)32 << draw(15);
  for (uint64_t left = 1 + draw(SLOTS / 4), refusals = 0; left > 0 && refusals < 2; left--) {
    int64_t *slot = &subject->blocks[draw(SLOTS)];
    if (*slot == 0) {
      allocate_into(subject, slot, most / 2 + (int64_t)draw((uint64_t)most / 2));
      refusals += *slot == 0;
    } else if (draw(32) == 0) {
      grow(subject, *slot);
    }
  }
}

static unsigned one_kept_in;

static void free_some(unsigned index) {
  for (int64_t *slot = subjects[index].blocks; slot < subjects[index].blocks + SLOTS; slot++) {
    if (*slot == 0 || (one_kept_in > 0 && draw(one_kept_in) == 0)) continue;
    release_marked(subjects[index].id, *slot);
    *slot = 0;
  }
}

static bool is_there(const subject *subject) { return heap_find((uint64_t)subject->id) != NULL; }

static void take_a_step(void) {
  unsigned index = (unsigned)draw(HEAPS);
  subject *subject = &subjects[index];
  worker *worker = &workers[draw(WORKERS)];
  if (!is_there(subject)) {
    int64_t limit = MB(1) + (int64_t)draw((uint64_t)MB(7));
    *subject = (struct subject){.id = open_heap(limit), .limit = limit};
  }
  uint64_t choice = draw(32);
  if (choice < 14 && !subject->closed) {
    worker_run(worker, fill_some, index);
  } else if (choice < 22) {
    one_kept_in = (unsigned)draw(6);
    worker_run(worker, free_some, index);
  } else if (choice < 24) {
    worker_exit(worker);
  } else if (choice < 25) {
    subject->closed = true;
    (void)tarn_heap_close(subject->id);
  } else if (choice < 28) {
    CHECK(tarn_heap_trim(subject->id, (int64_t)draw(2), (int64_t)draw((uint64_t)MB(1))) >= 0);
  } else if (choice < 30) {
    CHECK(trim_now(subject->id) >= 0);
    check_trimmed(subject);
  } else {
    for (unsigned tick = 0; tick < 3; tick++) CHECK(trim_aged(subject->id) >= 0);
    check_trimmed(subject);
  }
  validate(subject->id);
}

static void after_any_history_a_trim_leaves_only_what_live_blocks_need(void) {
  for (uint64_t seed = 0; seed < 10; seed++) {
    state = seed;
    for (unsigned step = 0; step < STEPS; step++) take_a_step();
    one_kept_in = 0;
    for (unsigned index = 0; index < HEAPS; index++) {
      free_some(index);
      if (!subjects[index].closed) close_empty(subjects[index].id);
      CHECK(!is_there(&subjects[index]));
    }
  }
  for (unsigned index = 0; index < WORKERS; index++) worker_exit(&workers[index]);
}

static int64_t the_heap;

static void use_once(unsigned size) {
  int64_t address = allocate(the_heap, size);
  if (address < 0) address = tarn_allocate(the_heap, size, 1, TARN_RECLAIM, NO_LIMIT);
  CHECK(address > 0 && release(the_heap, address) == TARN_OK);
}

static void sleeping_threads_take_none_of_the_limit(void) {
  enum { SLEEPERS = 300 };  // more than the limit has pages
  static worker sleepers[SLEEPERS];
  the_heap = open_heap(MB(1));
  for (unsigned index = 0; index < SLEEPERS; index++) worker_run(&sleepers[index], use_once, 64);
  use_once((unsigned)(MB(1) - 8 * (int64_t)os_page_size));
  for (unsigned index = 0; index < SLEEPERS; index++) worker_run(&sleepers[index], use_once, 64);
  close_empty(the_heap);
  for (unsigned index = 0; index < SLEEPERS; index++) worker_exit(&sleepers[index]);
}

static void a_trim_after_a_trim_purges_nothing_and_skips_settled_chunks(void) {
  enum { COUNT = 20000 };
  static int64_t blocks[COUNT];
  the_heap = open_heap(NO_LIMIT);
  for (unsigned index = 0; index < COUNT; index++) blocks[index] = allocate(the_heap, 512);
  for (unsigned index = 0; index < COUNT; index += 2)
    CHECK(release(the_heap, blocks[index]) == TARN_OK);
  (void)trim_now(the_heap);
  orphanage *orphanage = &heap_find((uint64_t)the_heap)->zones[USER_ZONE].orphanage;
  CHECK(LOAD(&orphanage->orphans.length, relaxed) == 0 &&
        LOAD(&orphanage->settled.length, relaxed) > 100);
  CHECK(!LOAD(&orphanage->disturbed[class_of(512)], relaxed) && trim_now(the_heap) == 0);
  for (unsigned index = 1; index < COUNT; index += 2)
    CHECK(release(the_heap, blocks[index]) == TARN_OK);
  close_empty(the_heap);
}

int main(void) {
  RUN(after_any_history_a_trim_leaves_only_what_live_blocks_need);
  RUN(sleeping_threads_take_none_of_the_limit);
  RUN(a_trim_after_a_trim_purges_nothing_and_skips_settled_chunks);
}

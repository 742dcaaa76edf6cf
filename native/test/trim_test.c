// Returning memory, limits and closing, with one thread running at a time.
#include "support.h"

enum { COUNT = 4096 };

static int64_t heap;
static int64_t blocks[COUNT];

static bool is_resident(int64_t address) { return resident_bytes((uint64_t)address, 1) > 0; }

static void fill(unsigned thread) {
  (void)thread;
  for (unsigned index = 0; index < COUNT; index++) blocks[index] = allocate_marked(heap, KB(8));
}

static void release_every(unsigned first, unsigned stride) {
  for (unsigned index = first; index < COUNT; index += stride) release_marked(heap, blocks[index]);
}

static void release_all(unsigned thread) { release_every(thread, 1); }

static void free_pages_inside_a_live_chunk_go_back(void) {
  heap = open_heap(NO_LIMIT);
  fill(0);
  for (unsigned first = 1; first < 32; first++) release_every(first, 32);
  CHECK(trim_now(heap) > MB(23));
  CHECK(is_resident(blocks[32]) && !is_resident(blocks[48]));
  validate(heap);
  release_every(0, 32);
  close_empty(heap);
}

static void aged_trims_spare_what_was_used_since_the_last_one(void) {
  heap = open_heap(NO_LIMIT);
  for (unsigned pulse = 0; pulse < 4; pulse++) {
    fill(0);
    int64_t large = allocate_marked(heap, MB(3));
    release_marked(heap, large);
    release_all(0);
    int64_t before = data_bytes(heap);
    CHECK(trim_aged(heap) >= 0 && data_bytes(heap) == before);
    validate(heap);
  }
  CHECK(trim_aged(heap) >= MB(35) && data_bytes(heap) == 0);
  close_empty(heap);
}

static void late_free_after_owner_exit_is_reused(void) {
  heap = open_heap(NO_LIMIT);
  CHECK(release(heap, allocate(heap, 16)) == TARN_OK);  // or we would inherit the owner's inbox
  run_threads(1, fill);
  int64_t committed = data_bytes(heap);
  release_all(0);
  fill(0);
  CHECK(data_bytes(heap) == committed && stats_of(heap).adoptions > 0);
  run_threads(1, release_all);
  close_empty(heap);
}

static void the_limit_holds_and_a_trim_makes_room_for_another_size(void) {
  heap = open_heap(MB(8));
  CHECK(allocate(heap, MB(9)) == TARN_OVER_CEILING);
  for (int64_t size = KB(3); size < MB(2); size *= 3) {
    unsigned count = 0;
    while ((blocks[count] = allocate(heap, size)) > 0) count++;
    CHECK(blocks[count] == TARN_OVER_CEILING && count * size > MB(6));
    validate(heap);
    while (count > 0) CHECK(release(heap, blocks[--count]) == TARN_OK);
    (void)trim_now(heap);
  }
  close_empty(heap);
}

static void release_first(unsigned thread) { CHECK(release(heap, blocks[thread]) == TARN_OK); }

static void a_new_thread_can_free_into_a_full_heap(void) {
  heap = open_heap(MB(1));
  unsigned count = 0;
  while ((blocks[count] = allocate(heap, KB(1))) > 0) count++;
  run_threads(1, release_first);
  CHECK(live_blocks(heap) == count - 1);
  while (count > 1) CHECK(release(heap, blocks[--count]) == TARN_OK);
  close_empty(heap);
}

static void blocks_outlive_their_closed_heap(void) {
  heap = open_heap(NO_LIMIT);
  int64_t small = allocate_marked(heap, 100);
  int64_t large = allocate_marked(heap, MB(1));
  CHECK(tarn_heap_close(heap) == TARN_OK);
  CHECK(tarn_heap_close(heap) == TARN_CLOSED);
  CHECK(allocate(heap, 100) == TARN_CLOSED && allocate(heap, MB(1)) == TARN_CLOSED);
  (void)trim_now(heap);
  validate(heap);
  release_marked(heap, small);
  CHECK(release(heap, small) == TARN_NOT_LIVE && live_blocks(heap) == 1);
  release_marked(heap, large);
  CHECK(trim_now(heap) == TARN_CLOSED && !is_resident(large));

  int64_t successor = open_heap(NO_LIMIT);
  CHECK(successor != heap && allocate(successor, 100) == small);
  CHECK(release(heap, small) == TARN_CLOSED && allocate(heap, 100) == TARN_CLOSED);
  CHECK(release(successor, small) == TARN_OK);
  close_empty(successor);
}

// A free with no thread heap, before the close, must count as any other does.
static void a_heap_ends_with_its_last_block_and_no_sooner(void) {
  heap = open_heap(MB(1));
  unsigned count = 0;
  while ((blocks[count] = allocate(heap, KB(1))) > 0) mark(blocks[count++], KB(1));
  int64_t threads = stats_of(heap).threads;
  worker other = {0};
  worker_run(&other, release_first, 0);
  CHECK(stats_of(heap).threads == threads);
  worker_exit(&other);
  CHECK(tarn_heap_close(heap) == TARN_OK);
  for (; count > 1; count--) {
    CHECK(live_blocks(heap) == count - 1);
    release_marked(heap, blocks[count - 1]);
  }
  CHECK(trim_now(heap) == TARN_CLOSED);
}

static void the_private_zone_shares_the_limit_but_no_range(void) {
  heap = open_heap(MB(8));
  int64_t private_zone = tarn_heap_open_private(heap);
  int64_t secret = allocate_marked(private_zone, MB(5));
  CHECK(allocate(heap, MB(5)) == TARN_OVER_CEILING && release(heap, secret) == TARN_OTHER_HEAP);
  release_marked(private_zone, secret);
  CHECK(tarn_heap_close(private_zone) == TARN_OK);
  CHECK(trim_now(heap) >= MB(5) && stats_of(heap).committed_bytes == 0);

  private_zone = tarn_heap_open_private(heap);
  CHECK(tarn_heap_close(heap) == TARN_OK && tarn_heap_open_private(heap) == TARN_CLOSED);
  heap = open_heap(NO_LIMIT);
  fill(0);
  for (unsigned index = 0; index < COUNT; index++) CHECK(blocks[index] != secret);
  CHECK(allocate(private_zone, MB(5)) == secret && allocate(private_zone, MB(5)) < 0);
  CHECK(release(private_zone, secret) == TARN_OK);
  close_empty(private_zone);
  release_all(0);
  close_empty(heap);
}

static void change_slot(int64_t *slot, int64_t size, unsigned step) {
  if (*slot <= 0) {
    *slot = step % 5 != 0 ? allocate(heap, size)
                          : tarn_allocate(heap, size, 64, TARN_GROWING, NO_LIMIT);
    CHECK(*slot > 0 || *slot == TARN_OVER_CEILING);
    if (*slot > 0) mark(*slot, size);
  } else if (step % 7 == 0) {
    if (tarn_extend(heap, *slot, size, 0, NO_LIMIT) == TARN_OK) mark(*slot, size);
  } else {
    release_marked(heap, *slot);
    *slot = 0;
  }
}

// A seeded random walk over every operation, with the validator as the oracle.
static void random_operations_keep_every_invariant(void) {
  for (uint64_t seed = 0; seed < 8; seed++) {
    uint64_t state = seed;
    heap = open_heap(MB(24));
    int64_t held[256] = {0};
    for (unsigned step = 1; step <= 6000; step++) {
      int64_t size = random_size(&state, seed % 2 == 0 ? KB(8) : MB(2));
      change_slot(&held[next_random(&state) % 256], size, step);
      if (step % 101 == 0) CHECK(tarn_heap_trim(heap, step % 2, size * 4) >= 0);
      if (step % 199 == 0) validate(heap);
    }
    for (unsigned index = 0; index < 256; index++) {
      if (held[index] > 0) release_marked(heap, held[index]);
    }
    close_empty(heap);
  }
}

int main(void) {
  RUN(free_pages_inside_a_live_chunk_go_back);
  RUN(aged_trims_spare_what_was_used_since_the_last_one);
  RUN(late_free_after_owner_exit_is_reused);
  RUN(the_limit_holds_and_a_trim_makes_room_for_another_size);
  RUN(a_new_thread_can_free_into_a_full_heap);
  RUN(blocks_outlive_their_closed_heap);
  RUN(a_heap_ends_with_its_last_block_and_no_sooner);
  RUN(the_private_zone_shares_the_limit_but_no_range);
  RUN(random_operations_keep_every_invariant);
}

// Sizes, alignments, growth and bad input, on one thread.
#include <string.h>

#include "space/lookup.h"
#include "support.h"

static int64_t heap;

static void every_size_gets_the_tightest_class(void) {
  double waste = 0;
  for (uint64_t size = 1; size <= TARN_MAX_SMALL_SIZE; size++) {
    unsigned index = class_of(size);
    CHECK(size_classes[index].size >= size);
    CHECK(index == 0 || size_classes[index - 1].size < size);
    waste += (double)(size_classes[index].size - size) / size_classes[index].size;
  }
  CHECK(waste / TARN_MAX_SMALL_SIZE < 0.05);
  CHECK(size_classes[class_of(16639)].size == 16896);
}

static void size_zero_gets_a_block_of_its_own(void) {
  int64_t first = allocate(heap, 0);
  int64_t second = allocate(heap, 0);
  CHECK(first > 0 && second > 0 && first != second);
  CHECK(release(heap, first) == TARN_OK && release(heap, second) == TARN_OK);
}

static void every_alignment_holds_at_every_size(void) {
  uint64_t seed = 1;
  for (int64_t alignment = 1; alignment <= TARN_MAX_ALIGNMENT; alignment *= 2) {
    int64_t blocks[40];
    for (unsigned index = 0; index < 40; index++) {
      int64_t size = random_size(&seed, MB(1));
      blocks[index] = allocate_aligned(heap, size, alignment);
      CHECK(blocks[index] > 0 && blocks[index] % alignment == 0 && blocks[index] % 16 == 0);
      mark(blocks[index], size);
    }
    validate(heap);
    for (unsigned index = 0; index < 40; index++) release_marked(heap, blocks[index]);
  }
}

static void bad_requests_are_refused(void) {
  CHECK(allocate(heap, -1) == TARN_BAD_SIZE && allocate(heap, INT64_MIN) == TARN_BAD_SIZE);
  CHECK(allocate(heap, TARN_MAX_SIZE + 1) == TARN_BAD_SIZE);
  CHECK(allocate(heap, INT64_MAX) == TARN_BAD_SIZE);
  int64_t alignments[] = {0, -8, 3, 48, 2 * TARN_MAX_ALIGNMENT, INT64_MIN};
  for (unsigned index = 0; index < 6; index++) {
    CHECK(allocate_aligned(heap, 64, alignments[index]) == TARN_BAD_ALIGNMENT);
  }
  int64_t ids[] = {0, -1, heap + 65536, heap | 32768, INT64_MAX};
  for (unsigned index = 0; index < 5; index++) CHECK(allocate(ids[index], 8) == TARN_CLOSED);
}

static void bad_frees_change_nothing(void) {
  int64_t other = open_heap(NO_LIMIT);
  int64_t sizes[] = {16, 48, 5000, KB(200), MB(1), MB(100)};
  for (unsigned index = 0; index < 6; index++) {
    int64_t address = allocate_marked(heap, sizes[index]);
    CHECK(release(heap, address + 8) == TARN_INTERIOR);
    CHECK(release(heap, address + sizes[index] - 1) == TARN_INTERIOR);
    CHECK(release(other, address) == TARN_OTHER_HEAP);
    release_marked(heap, address);
    int64_t again = release(heap, address);
    CHECK(again == TARN_NOT_LIVE || (again == TARN_FOREIGN && sizes[index] == MB(100)));
    validate(heap);
    (void)trim_now(heap);
    CHECK(release(heap, address) == TARN_FOREIGN);
  }
  int64_t tiny = allocate(heap, 16);
  CHECK(release(heap, tiny + 16) == TARN_NOT_LIVE);                        // never handed out
  CHECK(release(heap, tiny + (int64_t)16 * MAX_BLOCKS) == TARN_INTERIOR);  // past the last block
  CHECK(release(heap, tiny) == TARN_OK);
  int64_t foreign[] = {0, 1, -1, INT64_MIN, INT64_MAX, (int64_t)&other};
  for (unsigned index = 0; index < 6; index++) CHECK(release(heap, foreign[index]) == TARN_FOREIGN);
  close_empty(other);
}

static void a_double_free_that_stalls_after_its_lookup_spares_the_next_chunk(void) {
  int64_t own = open_heap(NO_LIMIT);
  int64_t first = allocate(own, 100);
  int64_t second = allocate(own, 100);
  chunk_view view = {0};
  block stale = {0};
  CHECK(lookup_block((uint64_t)own, (uint64_t)second, &view, &stale) == TARN_OK);
  CHECK(release(own, first) == TARN_OK && release(own, second) == TARN_OK && trim_now(own) > 0);
  first = allocate_marked(own, 200);
  second = allocate_marked(own, 200);
  CHECK(stale.live != NULL && LOAD(stale.live, relaxed) == 1);  // the flag is a stranger's now
  CHECK(!block_seize(&view, stale));
  release_marked(own, first);
  release_marked(own, second);
  close_empty(own);
}

static void blocks_past_four_gibibytes_work(void) {
  int64_t size = MB(5 * 1024);
  int64_t address = tarn_allocate(heap, size, 1, TARN_ZEROED, NO_LIMIT);
  CHECK(address > 0 && tarn_block_size(heap, address) == size);
  CHECK(((char *)address)[size - 1] == 0);
  CHECK(release(heap, address + MB(4096)) == TARN_INTERIOR);
  validate(heap);
  CHECK(release(heap, address) == TARN_OK);
  CHECK(trim_now(heap) >= size);
}

static void zeroed_blocks_are_zero_when_reused(void) {
  uint64_t seed = 2;
  for (unsigned round = 0; round < 200; round++) {
    int64_t size = random_size(&seed, MB(1));
    char *bytes = (char *)tarn_allocate(heap, size, 1, TARN_ZEROED, NO_LIMIT);
    CHECK(bytes[0] == 0 && memcmp(bytes, bytes + 1, (size_t)size - 1) == 0);
    memset(bytes, 0xff, (size_t)tarn_block_size(heap, (int64_t)bytes));
    CHECK(release(heap, (int64_t)bytes) == TARN_OK);
    if (round % 16 == 0) (void)tarn_heap_trim(heap, TARN_TRIM_NOW, KB(100));
  }
}

static void a_large_block_grows_in_place_until_it_meets_another(void) {
  int64_t own = open_heap(MB(16));
  int64_t address = tarn_allocate(own, KB(40), 1, TARN_GROWING, NO_LIMIT);
  mark(address, KB(40));
  CHECK(tarn_extend(own, address, MB(2), 0, MB(1)) == TARN_OVER_CEILING);
  CHECK(tarn_block_size(own, address) < MB(2));
  validate(own);
  CHECK(tarn_extend(own, address, MB(2), 0, NO_LIMIT) == TARN_OK);
  CHECK(tarn_block_size(own, address) == MB(2));
  int64_t neighbour = allocate_marked(own, 100);
  CHECK(tarn_extend(own, address, MB(3), 0, NO_LIMIT) == TARN_NO_ROOM);
  CHECK(tarn_extend(own, neighbour, 200, 0, NO_LIMIT) == TARN_NO_ROOM);
  validate(own);
  release_marked(own, neighbour);
  release_marked(own, address);
  close_empty(own);
}

static void a_freed_large_block_comes_back_on_the_fast_path(void) {
  int64_t address = allocate(heap, KB(900));
  CHECK(tarn_try_free(heap, address) == TARN_OK);
  CHECK(tarn_try_allocate(heap, KB(900)) == address);
  CHECK(release(heap, address) == TARN_OK);
}

static void picks_favour_no_place_in_a_loop(void) {
  enum { PERIOD = 16, EXPECTED = 200 };
  unsigned picks[PERIOD] = {0};
  for (unsigned call = 0; call < PERIOD * EXPECTED * TARN_PICK_ODDS; call++) {
    int64_t owned = tarn_try_allocate_owned(heap, 64);
    picks[call % PERIOD] += owned == TARN_PICKED;
    if (owned < 0) owned = tarn_allocate_owned(heap, 64, NO_LIMIT);
    CHECK(tarn_free_owned(heap, owned, 64) == TARN_OK);
  }
  for (unsigned place = 0; place < PERIOD; place++)
    CHECK(picks[place] > EXPECTED * 3 / 4 && picks[place] < EXPECTED * 5 / 4);
}

// Java's only safepoint polls in a loop over these calls.
static void every_try_function_declines_now_and_then(void) {
  int64_t block = allocate(heap, 64);
  int64_t owned = tarn_allocate_owned(heap, 64, NO_LIMIT);
  unsigned declined[7] = {0};
  for (unsigned round = 0; round < 1024; round++) {
    int64_t small = tarn_try_allocate(heap, 64);
    declined[0] += small == TARN_RETRY;
    CHECK(release(heap, small > 0 ? small : allocate(heap, 64)) == TARN_OK);
  }
  for (unsigned round = 0; round < 1024; round++) {
    int64_t zeroed = tarn_try_allocate_zeroed(heap, 64, 1);
    declined[1] += zeroed == TARN_RETRY;
    CHECK(release(heap, zeroed > 0 ? zeroed : allocate(heap, 64)) == TARN_OK);
  }
  for (unsigned round = 0; round < 1024; round++)
    declined[2] += tarn_try_block_size(heap, block) < 0;
  for (unsigned round = 0; round < 1024; round++) declined[3] += tarn_try_zero(block, 64) < 0;
  for (unsigned round = 0; round < 1024; round++) declined[4] += tarn_try_find(block, 64, 1) < 0;
  for (unsigned round = 0; round < 1024; round++)
    declined[5] += tarn_try_owned_size(heap, owned) < 0;
  for (unsigned round = 0; round < 1024; round++) {
    CHECK(tarn_free_owned(heap, owned, 64) == TARN_OK);
    owned = tarn_try_allocate_owned(heap, 64);
    declined[6] += owned == TARN_PICKED;
    if (owned < 0) owned = tarn_allocate_owned(heap, 64, NO_LIMIT);
  }
  CHECK(tarn_free_owned(heap, owned, 64) == TARN_OK);
  for (unsigned kind = 0; kind < 7; kind++) CHECK(declined[kind] >= 1 && declined[kind] < 8);
  CHECK(tarn_try_zero(block, MB(1)) == TARN_RETRY && tarn_try_find(block, -1, 0) == TARN_RETRY);
  CHECK(release(heap, block) == TARN_OK);
}

static void a_shrunk_block_gives_back_its_pages_and_keeps_its_addresses(void) {
  int64_t own = open_heap(MB(16));
  int64_t address = tarn_allocate_owned(own, MB(8), NO_LIMIT);
  memset((void *)address, 1, MB(8));
  CHECK(tarn_shrink(own, address, 1000) == TARN_OK);
  int64_t kept = tarn_owned_size(own, address);
  CHECK(kept >= 1000 && kept <= KB(64));
  validate(own);
  int64_t other = allocate(own, MB(12));
  CHECK(other > 0 && (other >= address + MB(8) || other + MB(12) <= address));
  CHECK(release(own, other) == TARN_OK);
  (void)trim_now(own);
  CHECK(tarn_extend(own, address, MB(1), TARN_OWNED, NO_LIMIT) == TARN_OK);
  CHECK(((char *)address)[999] == 1);
  validate(own);

  memset((void *)address, 1, MB(8));  // as an old slice may
  CHECK(tarn_free_owned(own, address, TARN_ANY_SIZE) == TARN_OK);
  CHECK(tarn_allocate(own, MB(8), 1, TARN_ZEROED, NO_LIMIT) == address);
  CHECK(memchr((void *)address, 1, MB(8)) == NULL);
  CHECK(release(own, address) == TARN_OK);
  CHECK(tarn_shrink(own, address, 0) < 0);
  close_empty(own);
}

static void each_kind_of_block_is_refused_as_the_other(void) {
  int64_t sizes[] = {16, 5000, KB(264), KB(900), MB(3), MB(100)};
  for (unsigned index = 0; index < 6; index++) {
    int64_t owned = allocate_marked_owned(heap, sizes[index]);
    int64_t raw = allocate_marked(heap, sizes[index]);
    CHECK(release(heap, owned) == TARN_NOT_LIVE && tarn_block_size(heap, owned) == TARN_NOT_LIVE);
    CHECK(tarn_extend(heap, owned, MB(200), 0, NO_LIMIT) == TARN_NOT_LIVE);
    CHECK(tarn_free_owned(heap, raw, TARN_ANY_SIZE) == TARN_NOT_LIVE);
    CHECK(tarn_shrink(heap, raw, 0) == TARN_NOT_LIVE);
    validate(heap);
    release_marked(heap, owned);
    release_marked(heap, raw);
  }
}

static tarn_extent mapped_totals(int64_t own) {
  enum { ROOM = 4096 };
  static tarn_extent extents[ROOM];
  int64_t length = tarn_heap_map(own, extents, ROOM);
  CHECK(length >= 0 && length <= ROOM);
  tarn_extent totals = {0};
  for (int64_t index = 0; index < length; index++) {
    totals.live_blocks += extents[index].live_blocks;
    totals.size += extents[index].live_blocks * extents[index].block_size;
  }
  return totals;
}

static void the_map_and_the_figures_count_owned_blocks_exactly(void) {
  enum { HELD = 300 };
  int64_t own = open_heap(NO_LIMIT);
  int64_t held[HELD] = {0};
  int64_t count = 0;
  uint64_t seed = 4;
  for (unsigned round = 1; round <= 20000; round++) {
    int64_t *slot = &held[next_random(&seed) % HELD];
    int64_t size = random_size(&seed, round % 64 == 0 ? MB(3) : KB(4));
    if (*slot != 0) release_marked(own, *slot);
    count += *slot != 0 ? -1 : 1;
    *slot = *slot != 0 ? 0 : (size % 3 == 0 ? allocate_marked : allocate_marked_owned)(own, size);
    if (round % 3000 == 0) (void)trim_aged(own);
    if (round % 200 != 0) continue;
    tarn_extent totals = mapped_totals(own);
    CHECK(totals.live_blocks == count && live_blocks(own) == count);
    CHECK(totals.size == stats_of(own).live_bytes);
    validate(own);
  }
  for (unsigned index = 0; index < HELD; index++) {
    if (held[index] != 0) release_marked(own, held[index]);
  }
  close_empty(own);
}

static void a_kept_block_serves_another_size_before_the_heap_grows(void) {
  int64_t own = open_heap(NO_LIMIT);
  release_marked(own, allocate_marked_owned(own, MB(2)));
  int64_t before = data_bytes(own);
  release_marked(own, allocate_marked_owned(own, MB(1)));
  release_marked(own, allocate_marked_owned(own, KB(200)));
  CHECK(data_bytes(own) == before);
  close_empty(own);
}

static void stale_writes_cannot_reach_metadata(void) {
  uint64_t seed = 3;
  for (unsigned round = 0; round < 500; round++) {
    int64_t size = random_size(&seed, KB(512));
    int64_t address = allocate(heap, size);
    CHECK(release(heap, address) == TARN_OK);
    memset((void *)address, 0xa5, (size_t)size);
  }
  validate(heap);
}

int main(void) {
  heap = open_heap(NO_LIMIT);
  RUN(every_size_gets_the_tightest_class);
  RUN(size_zero_gets_a_block_of_its_own);
  RUN(every_alignment_holds_at_every_size);
  RUN(bad_requests_are_refused);
  RUN(bad_frees_change_nothing);
  RUN(a_double_free_that_stalls_after_its_lookup_spares_the_next_chunk);
  RUN(blocks_past_four_gibibytes_work);
  RUN(zeroed_blocks_are_zero_when_reused);
  RUN(a_large_block_grows_in_place_until_it_meets_another);
  RUN(a_shrunk_block_gives_back_its_pages_and_keeps_its_addresses);
  RUN(a_freed_large_block_comes_back_on_the_fast_path);
  RUN(every_try_function_declines_now_and_then);
  RUN(picks_favour_no_place_in_a_loop);
  RUN(each_kind_of_block_is_refused_as_the_other);
  RUN(the_map_and_the_figures_count_owned_blocks_exactly);
  RUN(a_kept_block_serves_another_size_before_the_heap_grows);
  RUN(stale_writes_cannot_reach_metadata);
  close_empty(heap);
}

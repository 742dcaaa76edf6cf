// A picture of a running heap, taken through lookup_chunk.
//
// An owned block leaves no mark, so a small block counts as live unless it is found on a stack or
// in a bitmap of its chunk. The stacks are read first, since the exit of a thread moves its blocks
// from there to the bitmaps.
#include <stdlib.h>

#include "space/pages.h"
#include "thread/roster.h"

// The addresses that were on the stacks, rising.
typedef struct stacked {
  uint64_t *addresses;
  uint64_t length;
  uint64_t next;  // those before it lie below the chunk being described
} stacked;

// Reads a word that its one writer may be changing, which should not pay for an atomic access. Any
// value will do for a picture.
__attribute__((no_sanitize("thread"), noinline)) static uint64_t glimpse(const void *word) {
  return *(const volatile __attribute__((may_alias)) uint64_t *)word;
}

static void read_stack(const stack *stack, stacked *all) {
  struct stack seen = {.top = (uint64_t *)glimpse(&stack->top),
                       .bottom = (uint32_t)glimpse(&stack->bottom)};
  // A stack that is being carved has only one of the two.
  if (seen.top == NULL || stack_count(&seen) > MAX_STACK) return;
  for (unsigned depth = 1; depth <= stack_count(&seen); depth++) {
    all->addresses[all->length++] = glimpse(seen.top - depth);
  }
}

static int compare_addresses(const void *left, const void *right) {
  uint64_t a = *(const uint64_t *)left;
  uint64_t b = *(const uint64_t *)right;
  return (a > b) - (a < b);
}

static bool read_stacks(uint64_t id, stacked *all) {
  heap *heap = roster_lock(id);
  uint64_t room = 0;
  unsigned place = 0;
  for (; place < roster_length(heap); place++) {
    if (room < all->length + (uint64_t)CLASS_COUNT * MAX_STACK) {
      room = 2 * all->length + (uint64_t)CLASS_COUNT * MAX_STACK;
      uint64_t *grown = realloc(all->addresses, room * sizeof(uint64_t));
      if (grown == NULL) break;
      all->addresses = grown;
    }
    for (unsigned index = 0; index < CLASS_COUNT; index++) {
      read_stack(&roster_member(heap, place)->stacks[index], all);
    }
  }
  bool whole = place == roster_length(heap);
  roster_unlock(heap);
  if (all->length > 0) qsort(all->addresses, all->length, sizeof(uint64_t), compare_addresses);
  return whole;
}

static int64_t count_live(const chunk_view *view, uint64_t start, stacked *all) {
  if (view->size_class == CLASS_LARGE) return LOAD(&view->chunk->handed_out, relaxed);
  const size_class *shape = &size_classes[view->size_class];
  uint64_t free[BLOCK_WORDS] = {0};
  uint64_t end = start + (uint64_t)shape->blocks * shape->size;
  for (; all->next < all->length && all->addresses[all->next] < end; all->next++) {
    if (all->addresses[all->next] < start) continue;
    uint64_t index = block_index(all->addresses[all->next] - start, view->size_class);
    free[index / 64 % BLOCK_WORDS] |= bit_at(index);
  }
  int64_t live = 0;
  for (unsigned word = 0; word < BLOCK_WORDS; word++) {
    free[word] |= LOAD(&view->chunk->remote[word], acquire) | glimpse(&view->chunk->warm[word]) |
                  glimpse(&view->chunk->cold[word]);
    live += count_bits(~free[word] & bits_in_word(word, 0, shape->blocks));
  }
  return live;
}

// Describes the chunk that starts at `unit`, unless none does or it changed meanwhile.
static bool describe_chunk(const region *region, uint64_t unit, stacked *all, tarn_extent *extent) {
  chunk_view view;
  if (!lookup_chunk(unit_address(region, unit), &view) || view.offset != 0) return false;
  uint64_t blocks = max_of(1, size_classes[view.size_class].blocks);
  int64_t live = count_live(&view, unit_address(region, unit), all);
  FENCE(acquire);
  if (!view_is_current(&view)) return false;
  extent->size = (int64_t)round_up(blocks * view.block_size, UNIT_SIZE);
  extent->block_size = (int64_t)view.block_size;
  extent->blocks = (int64_t)blocks;
  extent->live_blocks = live;
  return true;
}

// Unclaimed units, all with committed pages or all without.
static void describe_gap(const region *region, uint64_t first, tarn_extent *extent) {
  bool warm = unit_pages(region, first) != 0;
  uint64_t end = first + 1;
  while (end < region->unit_count && LOAD(&region->words[end], relaxed) == 0 &&
         (unit_pages(region, end) != 0) == warm) {
    end++;
  }
  extent->size = (int64_t)((end - first) << UNIT_SHIFT);
}

static tarn_extent describe(const region *region, uint64_t unit, stacked *all) {
  uint64_t start = unit_address(region, unit);
  tarn_extent extent = {.region = (int64_t)region->base, .address = (int64_t)start};
  if (!describe_chunk(region, unit, all, &extent)) describe_gap(region, unit, &extent);
  extent.committed_bytes =
      extent.size - (int64_t)pages_missing(region, start, start + (uint64_t)extent.size);
  return extent;
}

static int64_t describe_all(space *space, stacked *all, tarn_extent *extents, int64_t capacity) {
  int64_t length = 0;
  FOR_EACH_REGION(each, space) {
    all->next = 0;  // regions come in any order
    for (uint64_t unit = 0; unit < each->unit_count; length++) {
      tarn_extent extent = describe(each, unit, all);
      if (length < capacity) extents[length] = extent;
      unit += (uint64_t)extent.size >> UNIT_SHIFT;
    }
  }
  return length;
}

int64_t tarn_heap_map(int64_t id, tarn_extent *extents, int64_t capacity) {
  heap *heap = heap_lock((uint64_t)id);
  if (heap == NULL) return TARN_CLOSED;
  stacked all = {0};
  int64_t length = read_stacks((uint64_t)id, &all)
                       ? describe_all(&zone_of(heap, (uint64_t)id)->space, &all, extents, capacity)
                       : TARN_MAP_FAILED;
  heap_unlock(heap);
  free(all.addresses);
  return length;
}

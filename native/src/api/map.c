// A picture of a running heap, taken through lookup_chunk.
#include "heap/heap.h"
#include "space/lookup.h"
#include "space/pages.h"

// Describes the chunk that starts at `unit`, unless none does or it changed meanwhile.
static bool describe_chunk(const region *region, uint64_t unit, tarn_extent *extent) {
  chunk_view view;
  if (!lookup_chunk(unit_address(region, unit), &view) || view.offset != 0) return false;
  uint64_t blocks = max_of(1, size_classes[view.size_class].blocks);
  int64_t live = 0;
  for (uint64_t index = 0; index < blocks; index++) live += LOAD(&view.chunk->live[index], acquire);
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

static tarn_extent describe(const region *region, uint64_t unit) {
  uint64_t start = unit_address(region, unit);
  tarn_extent extent = {.region = (int64_t)region->base, .address = (int64_t)start};
  if (!describe_chunk(region, unit, &extent)) describe_gap(region, unit, &extent);
  extent.committed_bytes =
      extent.size - (int64_t)pages_missing(region, start, start + (uint64_t)extent.size);
  return extent;
}

int64_t tarn_heap_map(int64_t id, tarn_extent *extents, int64_t capacity) {
  heap *heap = heap_lock((uint64_t)id);
  if (heap == NULL) return TARN_CLOSED;
  int64_t length = 0;
  FOR_EACH_REGION(each, &zone_of(heap, (uint64_t)id)->space) {
    for (uint64_t unit = 0; unit < each->unit_count; length++) {
      tarn_extent extent = describe(each, unit);
      if (length < capacity) extents[length] = extent;
      unit += (uint64_t)extent.size >> UNIT_SHIFT;
    }
  }
  heap_unlock(heap);
  return length;
}

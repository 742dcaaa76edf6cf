// Regions: ranges of address space, cut into units, with their metadata in a second mapping.
// Neither is ever unmapped, because a stale view or a stale lookup must not crash. A closed heap's
// regions wait in a pool for the next heap.
#pragma once

#include "space/descriptor.h"

#define GRANULE_SHIFT 26  // regions start and end on multiples of 64 MiB
#define GRANULE_SIZE ((uint64_t)1 << GRANULE_SHIFT)
#define GRANULE_COUNT ((uint64_t)1 << (48 - GRANULE_SHIFT))
#define GROUP_UNITS 64

// One bit for each of 64 units. Only `claimed` confers rights; the other two are hints.
typedef struct unit_group {
  _Atomic uint64_t claimed;
  _Atomic uint64_t warm;   // was released with committed pages
  _Atomic uint64_t idle;   // has stayed unclaimed since the last aged trim
  _Atomic bool described;  // the group's descriptors are charged to the heap
} unit_group;

typedef struct region {
  uint64_t base;
  uint64_t unit_count;
  chunk *chunks;
  _Atomic uint64_t *words;  // for each unit: see lookup.h
  _Atomic uint16_t *pages;  // for each unit: its committed pages; written by whoever claimed it
  unit_group *groups;
  uint64_t table_bytes;  // this header, words, pages and groups
  bool is_private;
  _Atomic(struct region *) next;

  _Alignas(CACHE_LINE) _Atomic uint32_t epoch;  // never reset, so it stays unique across heaps
  _Atomic int64_t free_units;                   // a hint, for skipping full regions
} region;

// Where a granule's metadata is. Both addresses are biased, so that the index into them is a unit's
// link, its address in units: a free is one chain of dependent loads, and this shortens it by one.
typedef struct granule {
  _Atomic uintptr_t words;  // 0 until a region covers the granule
  _Atomic uintptr_t chunks;
} granule;

extern granule granules[GRANULE_COUNT];

ALWAYS_INLINE granule *granule_at(uint64_t link) {
  return &granules[link >> (GRANULE_SHIFT - UNIT_SHIFT)];
}

// Wait-free. `link` names a chunk of now or of the past.
ALWAYS_INLINE chunk *chunk_at(uint64_t link) {
  return (chunk *)(LOAD(&granule_at(link)->chunks, relaxed) + link * sizeof(chunk));
}

static inline uint16_t unit_pages(const region *region, uint64_t unit) {
  return LOAD(&region->pages[unit], relaxed);
}

// Returns an empty region of at least `size` bytes, or NULL. A private one stays private for good.
region *region_take(uint64_t size, bool is_private);

// Purges the whole region and pools it. Nobody may hold any of its units.
void region_retire(region *retired);

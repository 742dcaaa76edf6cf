// Which pages of a region are committed. The caller has claimed the units that a range touches.
#pragma once

#include "base/budget.h"
#include "space/region.h"

// A bit of region.pages covers this much; a larger OS page is several bits that change together.
#define PAGE_BIT_SIZE (4 * KIB)

// The bytes that committing [start, end) would charge.
uint64_t pages_missing(const region *region, uint64_t start, uint64_t end);

// Commits every page that [start, end) touches, unless that passes `ceiling`. With `zero`, it also
// clears what is not fresh from the OS; `start` is then the start of a unit.
bool pages_commit(budget *budget, region *region, uint64_t start, uint64_t end, uint64_t ceiling,
                  bool zero);

// Purges the pages that lie wholly in [start, end), and returns the bytes that were committed.
uint64_t pages_purge(budget *budget, region *region, uint64_t start, uint64_t end);

// Purges and refunds metadata that is whole pages, and returns its size.
uint64_t pages_purge_metadata(budget *budget, void *start, uint64_t size);

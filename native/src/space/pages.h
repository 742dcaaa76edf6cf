// Which pages of a region are committed. The caller has the right to the pages that it names.
#pragma once

#include "space/region.h"

// A bit of region.pages covers this much; a larger OS page is several bits that change together.
#define PAGE_BIT_SIZE (4 * KIB)

// A trim's progress.
typedef struct sweep {
  budget *budget;
  bool aged;
  uint64_t max_bytes;
  uint64_t purged;
} sweep;

static inline bool sweep_goes_on(const sweep *sweep) { return sweep->purged < sweep->max_bytes; }

// The bytes that committing [start, end) would charge.
uint64_t pages_missing(const region *region, uint64_t start, uint64_t end);

// Commits every page that [start, end) touches, unless that passes `ceiling`.
bool pages_commit(budget *budget, region *region, uint64_t start, uint64_t end, uint64_t ceiling);

// These two return false if the OS refuses, and then change nothing.

// Purges the pages that lie wholly in [start, end).
bool pages_purge(sweep *sweep, region *region, uint64_t start, uint64_t end);

// Purges and refunds metadata that is whole pages.
bool pages_purge_metadata(sweep *sweep, void *start, uint64_t size);

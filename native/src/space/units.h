// Claiming, releasing and purging runs of units in one heap's regions.
//
// A claim wins the bitmap CAS first. Only then does it write the descriptor and publish the units'
// words; a release clears the words before the claim bits. Claim and release are lock-free.
#pragma once

#include "base/budget.h"
#include "base/os.h"
#include "space/region.h"

// A heap's address space.
typedef struct space {
  _Atomic(budget *) budget;  // atomic, since a reader of statistics may hold a stale handle
  bool is_private;
  _Atomic(region *) regions;  // oldest first; grows only, until the heap is gone
  os_mutex lock;              // for adding a region
} space;

typedef struct unit_request {
  uint64_t count;
  uint64_t headroom;   // further units that should be free behind them, but are not claimed
  uint64_t alignment;  // in units
} unit_request;

// Claims units that all have committed pages. Returns their descriptor, to be filled in and
// published, or NULL.
chunk *units_claim_warm(space *space, unit_request request);

// Claims any units, from a new region if need be. Returns a tarn_status.
int units_claim(space *space, unit_request request, chunk **claimed);

// Makes a claimed chunk visible to lookup_chunk.
void units_publish(chunk *chunk);

// Claims and publishes the units that follow a published chunk, so that it has `count` in all.
bool units_extend(chunk *chunk, uint64_t count);

// Releases a chunk's units from number `keep` on. With 0, the chunk is gone.
void units_release(chunk *chunk, uint64_t keep);

// Purges unclaimed units (if `aged`, those idle since the last such call) until about `max_bytes`
// are given back, and returns how many were.
uint64_t units_purge(space *space, bool aged, uint64_t max_bytes);

// Gives up all regions. No chunk may remain.
void space_retire(space *space);

// Claiming and releasing runs of units; model: docs/models/Claim.tla.
//
// A claim wins the bitmap CAS first. Only then does it write the descriptor and publish the units'
// words; a release clears the words before the claim bits.
#pragma once

#include "space/space.h"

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

// Makes a claimed chunk visible to lookup_chunk, and offers its tail to purges.
void units_publish(chunk *chunk);

// Claims and publishes the units that follow a published chunk, so that it has `count` in all.
// Call it between these two, since a chunk's end must not move while its tail is on offer.
void units_withdraw_tail(chunk *chunk);
bool units_extend(chunk *chunk, uint64_t count);
void units_offer_tail(chunk *chunk);

// Releases a chunk's units from number `keep` on. With 0, the chunk is gone.
void units_release(chunk *chunk, uint64_t keep);

// Claims all of [from, to) or nothing, for a purge; and gives such units back.
bool units_borrow(region *region, uint64_t from, uint64_t to);
void units_give_back(region *region, uint64_t from, uint64_t to);

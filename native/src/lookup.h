// From any address to its chunk, without owning the chunk.
//
// A unit's word is epoch << 24 | back offset, the distance in units to the chunk's first. It is 0
// while the unit is in no chunk. Every claim in a region draws a new epoch, so a word that reads
// the same twice proves that the descriptor between the two reads belonged to one incarnation.
#pragma once

#include "region.h"
#include "tarn.h"

#define BACK_OFFSET_BITS 24
#define BACK_OFFSET_MASK (((uint64_t)1 << BACK_OFFSET_BITS) - 1)
_Static_assert(TARN_MAX_SIZE >> UNIT_SHIFT <= BACK_OFFSET_MASK + 1, "back offsets must fit");

typedef struct chunk_view {
  chunk *chunk;
  _Atomic uint64_t *word;
  uint64_t seen;    // the word's value
  uint64_t offset;  // of the address in the chunk
  uint64_t heap;
  uint64_t block_size;
  uint32_t reciprocal;
  unsigned size_class;
  unsigned blocks;
} chunk_view;

ALWAYS_INLINE bool view_is_current(const chunk_view *view) {
  return LOAD(view->word, relaxed) == view->seen;
}

// Wait-free. A changed word needs no retry: the chunk was released meanwhile, which a live block
// would have prevented.
ALWAYS_INLINE bool lookup_chunk(uint64_t address, chunk_view *view) {
  region *region = region_at(address);
  if (unlikely(region == NULL)) return false;
  uint64_t unit = unit_at(region, address);
  view->word = &region->words[unit];
  view->seen = LOAD(view->word, acquire);  // pairs with the release in units_publish
  if (unlikely(view->seen == 0)) return false;
  uint64_t back = view->seen & BACK_OFFSET_MASK;
  chunk *chunk = &region->chunks[unit - back];
  view->chunk = chunk;
  view->offset = (back << UNIT_SHIFT) + address % UNIT_SIZE;
  view->heap = LOAD(&chunk->heap, relaxed);
  view->block_size = LOAD(&chunk->block_size, relaxed);
  view->reciprocal = LOAD(&chunk->reciprocal, relaxed);
  view->size_class = LOAD(&chunk->size_class, relaxed);
  view->blocks = LOAD(&chunk->blocks, relaxed);
  // Pairs with the fence in units_claim: whoever saw a later incarnation's field sees its word too.
  FENCE(acquire);
  return likely(view_is_current(view));
}

// Wait-free. Finds the block of `heap` that starts at `address`, whatever its state.
ALWAYS_INLINE int lookup_block(uint64_t heap, uint64_t address, chunk_view *view, block *found) {
  if (unlikely(!lookup_chunk(address, view))) return TARN_FOREIGN;
  if (unlikely(view->heap != heap)) return TARN_OTHER_HEAP;
  uint64_t index = view->offset * view->reciprocal >> 32;
  if (unlikely(index * view->block_size != view->offset || index >= view->blocks)) {
    return TARN_INTERIOR;
  }
  *found = (block){address, &view->chunk->live[index]};
  return TARN_OK;
}

// Wait-free. Ends a block's life; of any number of racing frees, one wins.
ALWAYS_INLINE bool block_seize(const chunk_view *view, block block) {
  // Acquire: a flag set by a later incarnation comes with that incarnation's word.
  if (unlikely(EXCHANGE(block.live, 0, acquire) == 0)) return false;
  if (likely(view_is_current(view))) return true;
  // A double free stalled after its lookup, and the flag is now a stranger's. Put it back.
  STORE(block.live, 1, release);
  return false;
}

ALWAYS_INLINE uint64_t block_hand_out(block block) {
  STORE(block.live, 1, release);
  return block.address;
}

// The chunk of a block that the caller holds, which therefore cannot change.
static inline chunk *chunk_of(uint64_t address) {
  region *region = region_at(address);
  uint64_t unit = unit_at(region, address);
  return &region->chunks[unit - (LOAD(&region->words[unit], relaxed) & BACK_OFFSET_MASK)];
}

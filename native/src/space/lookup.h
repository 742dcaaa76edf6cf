// From any address to its chunk, without owning the chunk.
//
// A unit's word is 0 while the unit is in no chunk, and otherwise
//
//   serial (32 bits) | back offset (24) | size class (8)
//
// The back offset is the distance in units to the chunk's first. Every claim in a region draws a
// new serial, so a word that reads the same twice proves that the descriptor between the two reads
// belonged to one incarnation. The class is here so that a free finds its stack one load sooner.
#pragma once

#include "space/region.h"
#include "tarn.h"

#define BACK_OFFSET_ONE ((uint64_t)1 << 8)
_Static_assert(TARN_MAX_SIZE >> UNIT_SHIFT <= 1 << 24, "back offsets must fit");

ALWAYS_INLINE uint64_t first_word(uint32_t serial, unsigned class_index) {
  return (uint64_t)serial << 32 | class_index;
}
ALWAYS_INLINE uint64_t back_offset(uint64_t word) { return (uint32_t)word >> 8; }

typedef struct chunk_view {
  chunk *chunk;
  _Atomic uint64_t *word;
  uint64_t seen;    // the word's value
  uint64_t offset;  // of the address in the chunk
  uint64_t zone;
  uint64_t block_size;
  unsigned size_class;
} chunk_view;

ALWAYS_INLINE bool view_is_current(const chunk_view *view) {
  return LOAD(view->word, relaxed) == view->seen;
}

// Wait-free. A changed word needs no retry: the chunk was released meanwhile, which a live block
// would have prevented.
ALWAYS_INLINE bool lookup_chunk(uint64_t address, chunk_view *view) {
  if (unlikely(address >> GRANULE_SHIFT >= granule_count)) return false;
  uint64_t link = address >> UNIT_SHIFT;
  uintptr_t words = LOAD(&granule_at(link)->words, acquire);  // pairs with map_region
  if (unlikely(words == 0)) return false;
  view->word = (_Atomic uint64_t *)(words + link * sizeof(uint64_t));
  view->seen = LOAD(view->word, acquire);  // pairs with the release in units_publish
  if (unlikely(view->seen == 0)) return false;
  uint64_t back = back_offset(view->seen);
  view->size_class = (uint8_t)view->seen;
  view->offset = (back << UNIT_SHIFT) + address % UNIT_SIZE;
  view->chunk = chunk_at(link) - back;
  view->zone = LOAD(&view->chunk->zone, relaxed);
  view->block_size = LOAD(&view->chunk->block_size, relaxed);
  // Pairs with the fence in claim_in_any: whoever saw a later incarnation's field sees its word
  // too.
  FENCE(acquire);
  return likely(view_is_current(view));
}

ALWAYS_INLINE uint64_t block_index(uint64_t offset, unsigned class_index) {
  return offset * size_classes[class_index].reciprocal >> 32;
}

// Wait-free. Finds the block of zone `id` that starts at `address`, whatever its state.
ALWAYS_INLINE int lookup_block(uint64_t id, uint64_t address, chunk_view *view, block *found) {
  if (unlikely(!lookup_chunk(address, view))) return TARN_FOREIGN;
  if (unlikely(view->zone != id)) return TARN_OTHER_HEAP;
  uint64_t index = block_index(view->offset, view->size_class);
  // The flags past a chunk's last block are always clear, so those indices are refused later.
  if (unlikely(index * view->block_size != view->offset || index >= MAX_BLOCKS)) {
    return TARN_INTERIOR;
  }
  *found = (block){address, &view->chunk->live[index]};
  return TARN_OK;
}

// Wait-free. Ends a raw block's life; of any number of racing frees, one wins.
ALWAYS_INLINE bool block_seize(const chunk_view *view, block block) {
  // Acquire: a flag set by a later incarnation comes with that incarnation's word.
  if (unlikely(EXCHANGE(block.live, 0, acquire) == 0)) return false;
  if (likely(view_is_current(view))) return true;
  // A double free stalled after its lookup, and the flag is now a stranger's. Put it back.
  STORE(block.live, 1, release);
  return false;
}

// Wait-free. Seizes a raw block. An owned one needs no seizing, since only its handle comes here.
ALWAYS_INLINE bool block_take(const chunk_view *view, block block, enum block_kind kind) {
  if (kind == RAW) return block_seize(view, block);
  return LOAD(block.live, relaxed) == 0 &&
         (view->size_class < CLASS_COUNT || LOAD(&view->chunk->handed_out, relaxed));
}

// Also undoes block_take.
ALWAYS_INLINE uint64_t block_hand_out(block block, enum block_kind kind) {
  if (kind == RAW) STORE(block.live, 1, release);
  return block.address;
}

// The link of the chunk of a block that the caller holds, which therefore cannot change.
ALWAYS_INLINE uint64_t link_of(uint64_t address) {
  uint64_t link = address >> UNIT_SHIFT;
  uintptr_t words = LOAD(&granule_at(link)->words, relaxed);
  return link - back_offset(LOAD((_Atomic uint64_t *)(words + link * sizeof(uint64_t)), relaxed));
}

// Likewise.
static inline chunk *chunk_of(uint64_t address) { return chunk_at(link_of(address)); }

ALWAYS_INLINE block block_of(uint64_t address, unsigned class_index) {
  uint64_t link = link_of(address);
  uint64_t index = block_index(address - (link << UNIT_SHIFT), class_index);
  return (block){address, &chunk_at(link)->live[index]};
}

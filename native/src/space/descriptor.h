// A chunk's descriptor. It lies apart from user bytes, at the index of the chunk's first unit, and
// stays readable for good; a purged descriptor reads as zeros.
//
// Each block of a small chunk is in exactly one state:
//   raw       live, and live[i] is 1
//   owned     live, and in no field here: its handle alone knows of it
//   stacked   on some thread's stack, and in no field here
//   remote    published by a thread that is not the holder, and not yet collected
//   warm      free, with all its pages committed
//   cold      free, and uncarved or withdrawn: its pages must be checked before it is used
//
//   idle is a subset of warm
//   references = 1 for the holder (owner, chain or parked flag) + pins
#pragma once

#include "base/size_class.h"

enum { BLOCK_WORDS = MAX_BLOCKS / 64 };

// Names a chunk in 32 bits: its address in units. 0 is no chunk.
typedef uint32_t chunk_link;

typedef struct chunk {
  // lookup_chunk reads these two under its seqlock. They share a line with the first 48 flags,
  // which from 2 KiB up are all the flags, so that a free touches one line of the descriptor.
  _Alignas(CACHE_LINE) _Atomic uint64_t zone;  // its id
  _Atomic uint64_t block_size;
  _Atomic uint8_t live[MAX_BLOCKS];

  // Set at the claim, and read only by those who hold the chunk or one of its blocks.
  uint8_t size_class;
  bool cacheable;  // large, with a size that is one of the warm cache's steps
  uint16_t blocks;
  uint32_t units;
  chunk_link link;
  bool shrunk;  // large, and stray writes may have reached its units past its end

  _Atomic bool handed_out;  // large, and live as either kind

  uint64_t idle[BLOCK_WORDS];  // the holder's: warm blocks not drawn since the last aged trim

  // Shared between the holder and remote frees.
  _Alignas(CACHE_LINE) _Atomic uint64_t remote[BLOCK_WORDS];
  _Atomic uint32_t references;
  _Atomic chunk_link next;
  _Atomic bool parked;
  _Atomic bool settled;
  _Atomic(struct inbox *) home;  // of the thread that owned it last
  struct region *region;

  // The holder's.
  _Alignas(CACHE_LINE) uint64_t warm[BLOCK_WORDS];
  uint64_t cold[BLOCK_WORDS];
} chunk;

// An odd number of lines spreads the descriptors' first lines over all cache sets.
_Static_assert(sizeof(chunk) == (size_t)7 * CACHE_LINE, "a descriptor is seven cache lines");

enum block_kind { RAW, OWNED };

// A block with its flag.
typedef struct block {
  uint64_t address;
  _Atomic uint8_t *live;
} block;

static inline uint64_t chunk_address(const chunk *chunk) {
  return (uint64_t)chunk->link << UNIT_SHIFT;
}
static inline uint64_t chunk_block_size(chunk *chunk) { return LOAD(&chunk->block_size, relaxed); }

// Where the last block ends. The rest of the last unit is the chunk's tail.
static inline uint64_t chunk_end(chunk *chunk) {
  return chunk_address(chunk) + chunk->blocks * chunk_block_size(chunk);
}

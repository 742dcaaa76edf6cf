// Who holds a small chunk, and how frees reach it; model: docs/models/OrphanChain.tla.
//
// The holder is a thread (the owner, or a scrub), a chain, or the chunk's parked flag, and one
// reference travels from holder to holder. A chunk with no free block is parked, on no list at all;
// the first remote free wakes it and pushes it on a chain. All of this is lock-free.
#pragma once

#include "base/budget.h"
#include "chunk/chain.h"

// A chain for each class. A heap has one of these for its orphans, and each thread heap one for its
// own woken chunks: keeping chunks with their thread keeps their live flags in one core's cache.
typedef struct inbox {
  _Atomic(struct inbox *) target;  // itself, or the orphans while its thread is gone or asleep
  _Atomic int64_t length;          // never less than the number of chunks on the chains
  chain chains[CLASS_COUNT];
} inbox;

void inbox_push(inbox *inbox, chunk *chunk);

// The caller becomes the holder of the chunk returned, if any.
chunk *inbox_pop(inbox *inbox, unsigned class_index);

// The owner gives up a chunk that has no free block. A free will wake it to its home's target.
void chunk_park(chunk *chunk);

// Any thread frees blocks that it has seized or stacked: bits of one word of the bitmaps.
void chunk_free_remotely(chunk *chunk, uint64_t word, uint64_t blocks);

// A trim's progress.
typedef struct sweep {
  budget *budget;
  bool aged;
  uint64_t max_bytes;
  uint64_t purged;
} sweep;

// Takes every chunk off `from`, collects and purges it, releases it if it has drained, and
// otherwise pushes it on `to`.
void inbox_scrub(inbox *from, inbox *to, sweep *sweep);

// Who holds a small chunk, and how frees reach it; model: docs/models/OrphanChain.tla.
//
// The holder is a thread (the owner, or a scrub), a chain, or the chunk's parked flag, and one
// reference travels from holder to holder. A chunk with no free block is parked, on no list at all;
// the first remote free wakes it and pushes it on a chain. All of this is lock-free.
#pragma once

#include "budget.h"
#include "chain.h"

// The chains on which a thread finds its own woken chunks, one for each class. Keeping chunks with
// their thread keeps their live flags in one core's cache.
typedef struct inbox {
  _Atomic(chain *) target;  // `chains`, or the orphan chains while the thread is gone or asleep
  chain chains[CLASS_COUNT];
} inbox;

// The owner gives up a chunk that has no free block.
void chunk_park(chunk *chunk, inbox *home);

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
void chain_scrub(chain *from, chain *to, sweep *sweep);

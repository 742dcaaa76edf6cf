// Who holds a small chunk, and how frees reach it; model: docs/models/OrphanChain.tla.
//
// The holder is a thread (the owner, or a scrub), a chain, or the chunk's parked flag, and one
// reference travels from holder to holder. A chunk with no free block is parked, on no list at all;
// the first remote free wakes it and pushes it on a chain. All of this is lock-free.
#pragma once

#include "chunk/chain.h"
#include "space/pages.h"

// A chain for each class. Each thread heap has one of these for its own woken chunks, or past
// INBOX_COUNT threads shares one: keeping chunks with their thread keeps their live flags in one
// core's cache. An inbox outlives its threads, so a free may always push on it.
typedef struct inbox {
  _Alignas(CACHE_LINE) _Atomic int64_t length;  // never less than the chunks on the chains
  _Atomic unsigned users;                       // thread heaps
  _Atomic uint64_t remote_frees;                // blocks that they sent to chunks with another home
  struct orphanage *orphanage;
  chain chains[CLASS_COUNT];
} inbox;

// The chunks that belong to no thread. A settled one has had every free page purged, so scrubs pass
// over its class's chain until a free disturbs it; model: docs/models/Settling.tla. A trim's cost
// thus goes by what was freed since the last one, not by the size of the heap.
typedef struct orphanage {
  inbox orphans;
  inbox settled;
  _Atomic bool disturbed[CLASS_COUNT];
} orphanage;

// Where a chunk of this home belongs now.
static inline inbox *inbox_target(inbox *home) {
  return LOAD(&home->users, relaxed) > 0 ? home : &home->orphanage->orphans;
}

void inbox_push(inbox *inbox, chunk *chunk);

// The caller becomes the holder of the chunk returned, if any.
chunk *inbox_pop(inbox *inbox, unsigned class_index);

// The owner gives up a chunk that has no free block. A free will wake it to its home's target.
void chunk_park(chunk *chunk);

// Any thread frees blocks that it has seized or stacked: bits of one word of the bitmaps.
void chunk_free_remotely(chunk *chunk, uint64_t word, uint64_t blocks);

// One thread at a time calls these two.

// Takes every chunk off `from`, and collects and purges it. Then it releases the chunk if it has
// drained, settles it if nothing is left to purge, and otherwise pushes it on `to`.
void inbox_scrub(inbox *from, inbox *to, sweep *sweep);
void orphanage_scrub(orphanage *orphanage, sweep *sweep);

// A lock-free stack of chunks; model: docs/models/OrphanChain.tla. While a chunk is on a chain,
// the chain is its holder. The head packs a link with a tag that every change advances, so an
// adopter that stalled after reading the head's successor cannot install it later.
#pragma once

#include "space/descriptor.h"

typedef struct chain {
  _Atomic uint64_t head;
} chain;

// Chunks that one thread holds, linked as on a chain.
typedef struct chunk_list {
  chunk *first;
  chunk *last;
} chunk_list;

void list_append(chunk_list *list, chunk *chunk);

void chain_push(chain *chain, chunk *chunk);
void chain_push_all(chain *chain, chunk_list list);

// The caller becomes the holder of the chunk returned, if any.
chunk *chain_pop(chain *chain);

// The caller becomes the holder of every chunk: the one returned, and those that chain_after gives.
chunk *chain_detach(chain *chain);
chunk *chain_after(chunk *chunk);

// For the validator.
chunk *chain_peek(chain *chain);

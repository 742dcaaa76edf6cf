#include "chunk/chain.h"

#include "space/region.h"

static chunk *chunk_or_null(chunk_link link) { return link != 0 ? chunk_at(link) : NULL; }

// On failure, reloads `seen`. Release hands pushed chunks over; acquire takes popped ones.
static bool swing(chain *chain, uint64_t *seen, chunk_link top) {
  uint64_t tag = (*seen >> 32) + 1;
  if (CAS(&chain->head, seen, tag << 32 | top, acq_rel)) return true;
  *seen = LOAD(&chain->head, acquire);
  return false;
}

void list_append(chunk_list *list, chunk *chunk) {
  if (list->last != NULL) {
    STORE(&list->last->next, chunk->link, relaxed);
  } else {
    list->first = chunk;
  }
  list->last = chunk;
}

void chain_push_all(chain *chain, chunk_list list) {
  if (list.first == NULL) return;
  uint64_t seen = LOAD(&chain->head, relaxed);
  do {
    STORE(&list.last->next, (chunk_link)seen, relaxed);
  } while (!swing(chain, &seen, list.first->link));
}

void chain_push(chain *chain, chunk *chunk) { chain_push_all(chain, (chunk_list){chunk, chunk}); }

chunk *chain_pop(chain *chain) {
  uint64_t seen = LOAD(&chain->head, acquire);
  for (;;) {
    chunk *top = chunk_or_null((chunk_link)seen);
    // Benign race: `top` may be another thread's by now, or released. The tag then fails the CAS.
    if (top == NULL || swing(chain, &seen, LOAD(&top->next, relaxed))) return top;
  }
}

chunk *chain_detach(chain *chain) {
  uint64_t seen = LOAD(&chain->head, relaxed);
  while ((chunk_link)seen != 0 && !swing(chain, &seen, 0)) continue;
  return chunk_or_null((chunk_link)seen);
}

chunk *chain_after(chunk *chunk) { return chunk_or_null(LOAD(&chunk->next, relaxed)); }

chunk *chain_peek(chain *chain) { return chunk_or_null((chunk_link)LOAD(&chain->head, acquire)); }

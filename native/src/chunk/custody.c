#include "chunk/custody.h"

#include "chunk/chunk.h"
#include "space/units.h"

void inbox_push(inbox *inbox, chunk *chunk) {
  FETCH(add, &inbox->length, 1, relaxed);
  chain_push(&inbox->chains[chunk->size_class], chunk);
}

chunk *inbox_pop(inbox *inbox, unsigned class_index) {
  chunk *popped = chain_pop(&inbox->chains[class_index]);
  if (popped != NULL) FETCH(sub, &inbox->length, 1, relaxed);
  return popped;
}

// Relaxed: the caller's block or its owner reference already keeps the count above zero.
static void pin(chunk *chunk) { FETCH(add, &chunk->references, 1, relaxed); }

// Every release of a small chunk goes through here.
static void unreference(chunk *chunk) {
  if (FETCH(sub, &chunk->references, 1, acq_rel) != 1) return;
  assert(chunk_is_drained(chunk));
  units_release(chunk, 0);
}

// A freer publishes and then reads `parked`; the owner parks and then reads the remote channel.
// All four are sequentially consistent, so at least one of them sees the other and gets here.
static void wake(chunk *chunk) {
  if (!LOAD(&chunk->parked, seq_cst) || !EXCHANGE(&chunk->parked, false, acquire)) return;
  inbox *home = LOAD(&chunk->home, relaxed);
  inbox_push(LOAD(&home->target, relaxed), chunk);
}

void chunk_park(chunk *chunk) {
  assert(!chunk_has_warm(chunk) && !chunk_has_cold(chunk));
  pin(chunk);
  STORE(&chunk->parked, true, seq_cst);
  uint64_t waiting = 0;
  for (unsigned word = 0; word < BLOCK_WORDS; word++) {
    waiting |= LOAD(&chunk->remote[word], seq_cst);
  }
  if (waiting != 0) wake(chunk);
  unreference(chunk);
}

void chunk_free_remotely(chunk *chunk, uint64_t word, uint64_t blocks) {
  // Once the blocks are published the chunk may drain; the pin keeps it from being recycled.
  pin(chunk);
  FETCH(or, &chunk->remote[word], blocks, seq_cst);
  wake(chunk);
  unreference(chunk);
}

// Returns whether the chunk is to be released.
static bool scrub_chunk(chunk *chunk, sweep *sweep) {
  chunk_collect(chunk);
  bool drained = chunk_is_drained(chunk);
  // Whole units serve any size, so they are purged last, by units_purge.
  if (drained && !sweep->aged) return true;
  if (sweep->purged < sweep->max_bytes) {
    sweep->purged += chunk_purge(chunk, sweep->budget, sweep->aged);
  }
  // A drained chunk that was in use lately stays with its class: a pulsing load will be back.
  return drained && !chunk_has_warm(chunk);
}

static void scrub_class(inbox *from, inbox *to, unsigned class_index, sweep *sweep) {
  chunk *each = chain_detach(&from->chains[class_index]);
  if (each == NULL) return;
  chunk_list warm = {0};
  chunk_list cold = {0};
  int64_t taken = 0;
  int64_t kept = 0;
  for (chunk *next = NULL; each != NULL; each = next, taken++) {
    next = chain_after(each);
    if (scrub_chunk(each, sweep)) {
      unreference(each);
    } else {
      list_append(chunk_has_warm(each) ? &warm : &cold, each);
      kept++;
    }
  }
  FETCH(add, &to->length, kept, relaxed);
  FETCH(sub, &from->length, taken, relaxed);
  chain_push_all(&to->chains[class_index], cold);
  chain_push_all(&to->chains[class_index], warm);  // on top, so that they are adopted first
}

void inbox_scrub(inbox *from, inbox *to, sweep *sweep) {
  // A push counts before it links, so a length of 0 means that there is nothing to find.
  for (unsigned index = 0; index < CLASS_COUNT && LOAD(&from->length, relaxed) > 0; index++) {
    scrub_class(from, to, index, sweep);
  }
}

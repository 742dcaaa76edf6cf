#include "thread/trim.h"

#include "thread/threads.h"

// Thread heaps that share one membarrier. Their owners' slow paths wait for the whole batch.
#define BATCH_SIZE 16

enum takeover_kind {
  SKIP_BUSY,  // the background trim
  WAIT,
  EVICT,  // wait, and detach the thread heap for good
};

typedef struct takeover {
  enum takeover_kind kind;
  uint64_t purged;
  unsigned count;
  thread_heap *batch[BATCH_SIZE];
} takeover;

static bool wait_until_outside(thread_heap *local, enum takeover_kind kind) {
  while (gate_is_busy(&local->gate)) {
    if (kind == SKIP_BUSY) return false;
    os_yield();
  }
  return true;
}

static void finish_batch(takeover *takeover) {
  if (takeover->count == 0) return;
  gates_fence();
  for (unsigned index = 0; index < takeover->count; index++) {
    thread_heap *local = takeover->batch[index];
    if (wait_until_outside(local, takeover->kind)) {
      thread_heap_abandon(local);
      FETCH(add, &local->heap->takeovers, 1, relaxed);
    }
    if (takeover->kind != SKIP_BUSY) takeover->purged += thread_heap_purge_stacks(local);
    if (takeover->kind == EVICT) {
      budget_refund_metadata(local->heap->space.budget,
                             THREAD_HEAP_BYTES + local->stack_bytes_charged);
      local->handle = 0;
    } else {
      gate_open(&local->gate, local->handle);
    }
    thread_heap_unlock(local);
  }
  takeover->count = 0;
}

static void add_to_batch(takeover *takeover, thread_heap *local) {
  if (takeover->kind != SKIP_BUSY) {
    os_lock(&local->lock, RANK_THREAD_HEAP);
  } else if (!os_try_lock(&local->lock, RANK_THREAD_HEAP)) {
    return;
  }
  bool attached = local->handle != 0;
  if (attached && (local->stack_bytes != 0 || takeover->kind == EVICT)) {
    gate_shut(&local->gate);
    takeover->batch[takeover->count++] = local;
    if (takeover->count == BATCH_SIZE) finish_batch(takeover);
    return;
  }
  // No stack since the last takeover: the thread is asleep, and others may have its chunks.
  if (attached) {
    STORE(&local->inbox.target, &local->heap->orphans, relaxed);
    takeover->purged += thread_heap_purge_stacks(local);
  }
  thread_heap_unlock(local);
}

static uint64_t take_over_all(heap *heap, enum takeover_kind kind) {
  takeover takeover = {.kind = kind};
  for (thread_heap *each = LOAD(&heap->thread_heaps, seq_cst); each; each = each->next) {
    add_to_batch(&takeover, each);
  }
  finish_batch(&takeover);
  return takeover.purged;
}

uint64_t heap_trim(heap *heap, bool aged, uint64_t max_bytes) {
  sweep sweep = {.budget = heap->space.budget, .aged = aged, .max_bytes = max_bytes};
  sweep.purged = take_over_all(heap, aged ? SKIP_BUSY : WAIT);
  // Orphans first: a chunk that moves there from an inbox must not age twice.
  inbox_scrub(&heap->orphans, &heap->orphans, &sweep);
  for (thread_heap *each = LOAD(&heap->thread_heaps, acquire); each; each = each->next) {
    inbox_scrub(&each->inbox, aged ? LOAD(&each->inbox.target, relaxed) : &heap->orphans, &sweep);
  }
  (void)cache_drain(&heap->cache);
  uint64_t left = max_bytes - min_of(sweep.purged, max_bytes);
  return sweep.purged + units_purge(&heap->space, aged, left);
}

void heap_evict_threads(heap *heap) { (void)take_over_all(heap, EVICT); }

#include "thread/threads.h"

#include <stdlib.h>

static thread_table no_table;
THREAD_LOCAL thread_table *thread_heaps = &no_table;

static thread_heap no_thread_heap = {.gate.key = GATE_SHUT};
THREAD_LOCAL thread_heap *current_thread_heap = &no_thread_heap;

static bool make_room_for(uint64_t index) {
  thread_table *old = thread_heaps;
  if (index < old->length) return true;
  uint64_t length = 2 * (index + 1);
  thread_table *grown = calloc(1, sizeof(thread_table) + length * sizeof(thread_heap *));
  if (grown == NULL || !os_watch_thread(grown)) {
    free(grown);
    return false;
  }
  grown->length = length;
  for (uint64_t each = 0; each < old->length; each++) {
    grown->by_heap_index[each] = old->by_heap_index[each];
  }
  thread_heaps = grown;
  if (old != &no_table) free(old);
  return true;
}

int thread_heap_lock(uint64_t handle, thread_heap **locked) {
  thread_heap *local = thread_heap_peek(handle);
  if (unlikely(local == NULL)) {
    heap *heap = heap_find(handle);
    if (heap == NULL) return TARN_CLOSED;
    if (!make_room_for(heap->index)) return TARN_MAP_FAILED;
    local = thread_heap_take(heap);
    if (local == NULL) return TARN_MAP_FAILED;
    thread_heaps->by_heap_index[heap->index] = local;
  }
  os_lock(&local->lock, RANK_THREAD_HEAP);
  int status = handle != 0 ? thread_heap_attach(local, handle) : TARN_CLOSED;
  if (status != TARN_OK) thread_heap_unlock(local);
  if (status == TARN_OK && !local->heap->space.is_private) current_thread_heap = local;
  *locked = local;
  return status;
}

void thread_heap_unlock(thread_heap *local) { os_unlock(&local->lock, RANK_THREAD_HEAP); }

static void orphan_chunks(thread_heap *local) {
  inbox *orphans = &local->heap->orphans;
  STORE(&local->inbox.target, orphans, relaxed);
  thread_heap_abandon(local);
  // Benign race: a chunk woken just now may still land in the inbox, where a trim will find it.
  for (unsigned index = 0; index < CLASS_COUNT; index++) {
    chunk *orphan = NULL;
    while ((orphan = inbox_pop(&local->inbox, index)) != NULL) {
      inbox_push(orphans, orphan);
    }
  }
}

// May run after Thread.join has returned.
void threads_on_exit(void *table) {
  thread_table *own = table;
  thread_heaps = &no_table;
  current_thread_heap = &no_thread_heap;
  for (uint64_t index = 0; index < own->length; index++) {
    thread_heap *local = own->by_heap_index[index];
    if (local == NULL) continue;
    os_lock(&local->lock, RANK_THREAD_HEAP);
    if (local->handle != 0) orphan_chunks(local);
    thread_heap_unlock(local);
    STORE(&local->vacant, true, release);
  }
  free(own);
}

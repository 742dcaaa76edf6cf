#include "heap/heap.h"

static _Atomic(heap *) heaps[TARN_MAX_HEAPS];

static os_mutex table_lock = OS_MUTEX_INIT;
static heap *unused;
static unsigned made_count;

void counters_reset(counters *counters) {
  STORE(&counters->allocations, 0, relaxed);
  STORE(&counters->allocated_bytes, 0, relaxed);
  STORE(&counters->frees, 0, relaxed);
  STORE(&counters->freed_bytes, 0, relaxed);
  STORE(&counters->remote_frees, 0, relaxed);
}

static int take_index(heap **taken) {
  if (unused != NULL) {
    *taken = unused;
    unused = unused->next_unused;
    return TARN_OK;
  }
  if (made_count == TARN_MAX_HEAPS) return TARN_TOO_MANY_HEAPS;
  heap *made = os_map(sizeof(heap), 1);
  if (made == NULL) return TARN_MAP_FAILED;
  made->index = (uint16_t)made_count++;
  os_mutex_init(&made->lock);
  os_mutex_init(&made->space.lock);
  STORE(&heaps[made->index], made, release);
  *taken = made;
  return TARN_OK;
}

int64_t heap_create(uint64_t limit, heap *payer) {
  heap *heap = NULL;
  os_lock(&table_lock, RANK_LEAF);
  int status = take_index(&heap);
  if (status == TARN_OK) {
    heap->index_users = 1;
    heap->payer = payer != NULL ? payer->payer : heap;
    if (payer != NULL) heap->payer->index_users++;
  }
  os_unlock(&table_lock, RANK_LEAF);
  if (status != TARN_OK) return status;

  heap->space.is_private = payer != NULL;
  heap->space.budget = &heap->payer->own_budget;
  budget *budget = &heap->own_budget;
  budget->limit = limit;
  STORE(&budget->committed, 0, relaxed);
  STORE(&budget->metadata, 0, relaxed);
  STORE(&budget->returned, 0, relaxed);
  STORE(&budget->purges, 0, relaxed);
  STORE(&heap->adoptions, 0, relaxed);
  STORE(&heap->takeovers, 0, relaxed);
  counters_reset(&heap->direct);
  STORE(&heap->closed, false, seq_cst);
  uint64_t handle = ++heap->generation << 16 | heap->index;
  STORE(&heap->handle, handle, seq_cst);
  return (int64_t)handle;
}

heap *heap_find(uint64_t handle) {
  uint64_t index = heap_index(handle);
  heap *heap = index < TARN_MAX_HEAPS && handle != 0 ? LOAD(&heaps[index], acquire) : NULL;
  return heap != NULL && LOAD(&heap->handle, seq_cst) == handle ? heap : NULL;
}

heap *heap_lock(uint64_t handle) {
  heap *heap = heap_find(handle);
  if (heap == NULL) return NULL;
  os_lock(&heap->lock, RANK_HEAP);
  if (LOAD(&heap->handle, acquire) == handle) return heap;
  heap_unlock(heap);
  return NULL;
}

void heap_unlock(heap *heap) { os_unlock(&heap->lock, RANK_HEAP); }

static void give_up_index(heap *user) {
  if (--user->index_users > 0) return;
  user->next_unused = unused;
  unused = user;
}

void heap_destroy(heap *ended) {
  space_retire(&ended->space);
  os_lock(&table_lock, RANK_LEAF);
  if (ended->payer != ended) give_up_index(ended->payer);
  give_up_index(ended);
  os_unlock(&table_lock, RANK_LEAF);
}

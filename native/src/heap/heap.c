#include "heap/heap.h"

#include <stdlib.h>
#include <string.h>

typedef struct heap_slot {
  _Atomic uint64_t id;  // of the user's zone, or 0 while the slot is unused
  heap *heap;
  os_mutex locks[RANK_ROSTER + 1];
  uint64_t generation;
  uint64_t index;
  struct heap_slot *next_unused;
} heap_slot;

static _Atomic(heap_slot *) slots[TARN_MAX_HEAPS];

static os_mutex table_lock = OS_MUTEX_INIT;
static heap_slot *unused;
static unsigned made_count;

static void move(_Atomic uint64_t *from, _Atomic uint64_t *to) {
  count(to, LOAD(from, relaxed));
  STORE(from, 0, release);
}

void counters_move(counters *from, counters *to) {
  move(&from->allocations, &to->allocations);
  move(&from->allocated_bytes, &to->allocated_bytes);
  move(&from->frees, &to->frees);
  move(&from->freed_bytes, &to->freed_bytes);
}

static int take_slot(heap_slot **taken) {
  if (unused != NULL) {
    *taken = unused;
    unused = unused->next_unused;
    return TARN_OK;
  }
  if (made_count == TARN_MAX_HEAPS) return TARN_TOO_MANY_HEAPS;
  heap_slot *made = calloc(1, sizeof(heap_slot));
  if (made != NULL) made->heap = os_map(sizeof(heap));
  if (made == NULL || made->heap == NULL) {
    free(made);
    return TARN_MAP_FAILED;
  }
  made->index = made_count++;
  os_mutex_init(&made->locks[RANK_HEAP]);
  os_mutex_init(&made->locks[RANK_ROSTER]);
  STORE(&slots[made->index], made, release);
  *taken = made;
  return TARN_OK;
}

static void init_zone(heap *heap, uint64_t id) {
  zone *zone = zone_of(heap, id);
  zone->heap = heap;
  zone->id = id;
  zone->space.budget = &heap->budget;
  zone->space.is_private = id % ZONE_COUNT == PRIVATE_ZONE;
  zone->open = !zone->space.is_private;
  zone->orphanage.orphans.orphanage = &zone->orphanage;
  os_mutex_init(&zone->space.lock);
}

int64_t heap_create(uint64_t limit) {
  heap_slot *slot = NULL;
  os_lock(&table_lock, RANK_LEAF);
  int status = take_slot(&slot);
  os_unlock(&table_lock, RANK_LEAF);
  if (status != TARN_OK) return status;

  uint64_t id = ++slot->generation << 16 | slot->index * ZONE_COUNT;
  heap *heap = slot->heap;
  heap->slot = slot;
  STORE(&heap->budget.limit, limit, relaxed);
  init_zone(heap, id + USER_ZONE);
  init_zone(heap, id + PRIVATE_ZONE);
  STORE(&slot->id, id, seq_cst);
  return (int64_t)id;
}

static heap_slot *slot_at(uint64_t index) {
  return index / ZONE_COUNT < TARN_MAX_HEAPS ? LOAD(&slots[index / ZONE_COUNT], acquire) : NULL;
}

uint64_t heap_id_at(uint64_t index) {
  heap_slot *slot = slot_at(index);
  uint64_t id = slot != NULL ? LOAD(&slot->id, seq_cst) : 0;
  return id != 0 ? id + index % ZONE_COUNT : 0;
}

heap *heap_find(uint64_t id) {
  return id != 0 && heap_id_at(zone_index(id)) == id ? slot_at(zone_index(id))->heap : NULL;
}

static heap *find_locked(uint64_t id, enum lock_rank rank, bool waits) {
  if (heap_find(id) == NULL) return NULL;
  os_mutex *lock = &slot_at(zone_index(id))->locks[rank];
  if (waits) {
    os_lock(lock, rank);
  } else if (!os_try_lock(lock, rank)) {
    return NULL;
  }
  heap *heap = heap_find(id);
  if (heap == NULL) os_unlock(lock, rank);
  return heap;
}

heap *heap_lock(uint64_t id) { return find_locked(id, RANK_HEAP, true); }
heap *heap_try_lock(uint64_t id) { return find_locked(id, RANK_HEAP, false); }
heap *roster_lock(uint64_t id) { return find_locked(id, RANK_ROSTER, true); }

void heap_unlock(heap *heap) { os_unlock(&heap->slot->locks[RANK_HEAP], RANK_HEAP); }
void roster_unlock(heap *heap) { os_unlock(&heap->slot->locks[RANK_ROSTER], RANK_ROSTER); }

void heap_end(heap *ended) {
  heap_slot *slot = ended->slot;
  // The id goes first, so that a reader never takes cleared counters for this generation's.
  STORE(&slot->id, 0, seq_cst);
  roster_unlock(ended);
  heap_unlock(ended);
  for (unsigned index = 0; index < ZONE_COUNT; index++) space_retire(&ended->zones[index].space);
  if (!os_purge(ended, sizeof(heap))) memset(ended, 0, sizeof(heap));
  os_lock(&table_lock, RANK_LEAF);
  slot->next_unused = unused;
  unused = slot;
  os_unlock(&table_lock, RANK_LEAF);
}

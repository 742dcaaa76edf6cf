#include "thread/threads.h"

#include <stdlib.h>

#include "thread/roster.h"
#include "thread/trim.h"

thread_table no_table;
thread_heap no_thread_heap;

#ifndef TARN_SIMULATED_THREADS
THREAD_LOCAL thread_state this_thread = NEW_THREAD_STATE;
#endif

static bool make_room_for(uint64_t index) {
  thread_table *old = this_thread.table;
  if (index < old->length) return true;
  uint64_t length = index + index / 4 + ZONE_COUNT;
  thread_table *grown = calloc(1, sizeof(thread_table) + length * sizeof(thread_heap *));
  if (grown == NULL || !os_watch_thread(grown)) {
    free(grown);
    return false;
  }
  grown->length = length;
  for (uint64_t each = 0; each < old->length; each++) {
    grown->by_zone_index[each] = old->by_zone_index[each];
  }
  this_thread.table = grown;
  if (old != &no_table) free(old);
  return true;
}

// The id is read first: under this roster's lock, a thread heap that has it keeps it and its owner.
static thread_heap *own_thread_heap(uint64_t id) {
  thread_heap *local = thread_heap_peek(id);
  bool own = local != NULL && LOAD(&local->id, acquire) == id &&
             LOAD(&local->gate.owner, relaxed) == &this_thread.presence;
  return own ? local : NULL;
}

// A waker that has just seen the inbox in use may still push a chunk there, for a trim to find.
static void orphan_chunks(inbox *left) {
  if (inbox_target(left) == left) return;
  for (unsigned index = 0; index < CLASS_COUNT; index++) {
    chunk *orphan = NULL;
    while ((orphan = inbox_pop(left, index)) != NULL) inbox_push(&left->orphanage->orphans, orphan);
  }
}

// All under the roster's lock, so that a heap with an empty roster has nobody at work in it.
static void give_up(zone *zone) {
  thread_heap *local = own_thread_heap(zone->id);
  if (local == NULL) return;
  inbox *left = local->inbox;
  gate_shut(&local->gate);
  roster_remove(local);
  thread_heap_dispose(local, &(sweep){.budget = zone->space.budget});
  orphan_chunks(left);
}

static int make_own(zone *zone, thread_heap **made) {
  if (!make_room_for(zone_index(zone->id))) return TARN_MAP_FAILED;
  // A full roster is like a full heap: reclaiming makes room on it.
  if (roster_length(zone->heap) == MAX_THREAD_HEAPS) return TARN_OVER_CEILING;
  int status = thread_heap_make(zone, made);
  if (status != TARN_OK) return status;
  (*made)->notes.owner_id = os_thread_id();
  roster_add(*made, this_thread.favourite_inbox);
  if (this_thread.until_pick == 0) {  // threads that do the same work must not pick alike
    uint64_t seed = LOAD(&zone->heap->roster.version, relaxed) << 13 | (*made)->place;
    this_thread.random = (uint32_t)(seed * 0x9e3779b97f4a7c15 >> 32);
    draw_next_pick();
  }
  if (!zone->space.is_private)
    this_thread.favourite_inbox = (uint32_t)((*made)->inbox - zone->inboxes);
  this_thread.table->by_zone_index[zone_index(zone->id)] = *made;
  return TARN_OK;
}

int thread_heap_attach(zone *zone, thread_heap **entered) {
  if (!zone->open) {
    give_up(zone);  // in case the close could not take it
    return TARN_CLOSED;
  }
  *entered = own_thread_heap(zone->id);
  int status = *entered != NULL ? TARN_OK : make_own(zone, entered);
  if (status == TARN_OK)
    gate_open(&(*entered)->gate, &(*entered)->notes, &this_thread.presence, zone->id);
  return status;
}

int thread_heap_enter(uint64_t id, thread_heap **entered) {
  *entered = thread_heap_switch(id);
  if (unlikely(*entered == NULL)) {
    heap *heap = roster_lock(id);
    if (heap == NULL) return TARN_CLOSED;
    int status = thread_heap_attach(zone_of(heap, id), entered);
    roster_unlock_and_end_if_done(heap);
    if (status != TARN_OK) return status;
  }
  if (id % ZONE_COUNT == USER_ZONE) this_thread.current = *entered;
  return TARN_OK;
}

// May run after Thread.join has returned. A trimmer reads this thread's presence only under a
// roster's lock, so taking each one that could know of it also outwaits those reads.
void threads_on_exit(void *table) {
  thread_table *own = table;
  for (uint64_t index = 0; index < own->length; index++) {
    uint64_t id = own->by_zone_index[index] != NULL ? heap_id_at(index) : 0;
    heap *heap = roster_lock(id);
    if (heap == NULL) continue;
    give_up(zone_of(heap, id));
    roster_unlock_and_end_if_done(heap);
  }
  this_thread = (thread_state)NEW_THREAD_STATE;
  free(own);
}

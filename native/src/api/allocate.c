// The exported functions on blocks that may take locks and call the OS.
#include <string.h>

#include "thread/threads.h"
#include "thread/trim.h"

// Work that may need room. It runs inside the gate, and returns an address or a tarn_status.
typedef int64_t attempt(thread_heap *local, request *request);

static int64_t try_inside(int status, thread_heap *local, attempt *attempt, request *request) {
  if (status != TARN_OK) return status;
  int64_t result = attempt(local, request);
  thread_heap_leave();
  return result;
}

static int64_t reclaim_and_try(uint64_t id, attempt *attempt, request *request, uint64_t growth) {
  heap *heap = heap_lock(id);
  if (heap == NULL) return TARN_CLOSED;
  zone *zone = zone_of(roster_lock(id), id);
  uint64_t ceiling = min_of(request->ceiling, budget_limit(&heap->budget));
  request->ceiling = UINT64_MAX;
  int64_t result = TARN_CLOSED;
  for (uint64_t goal = ceiling - min_of(growth, ceiling); zone->open; goal = 0) {
    heap_reclaim(heap, goal);
    thread_heap *local = NULL;
    int status = thread_heap_attach(zone, &local);
    result = try_inside(status, local, attempt, request);
    if (goal == 0 || (result != TARN_OVER_CEILING && result != TARN_MAP_FAILED)) break;
  }
  roster_unlock(heap);
  heap_unlock(heap);
  return result;
}

static int64_t try_request(uint64_t id, attempt *attempt, request *request, uint64_t growth) {
  if (unlikely(request->flags & TARN_RECLAIM)) return reclaim_and_try(id, attempt, request, growth);
  thread_heap *local = NULL;
  int status = thread_heap_enter(id, &local);
  return try_inside(status, local, attempt, request);
}

static int64_t allocate_small(thread_heap *local, request *request) {
  unsigned class_index = class_of(request->size);
  if (stack_is_empty(&local->stacks[class_index])) {
    int status = thread_heap_refill(local, class_index, request->ceiling);
    if (status != TARN_OK) return status;
  }
  return (int64_t)stack_pop(local, class_index, kind_of(request));
}

static int64_t allocate_large(thread_heap *local, request *request) {
  thread_heap_share_kept(local);
  chunk *chunk = NULL;
  int status = large_allocate(local->zone, local->stripe, request, &chunk);
  return status == TARN_OK ? large_hand_out(&local->counters, chunk, kind_of(request)) : status;
}

static void clear(void *start, const request *request) {
  if (request->clearing == CLEAR_NOTHING) return;
  if (request->clearing == CLEAR_PAGES && os_purge(start, request->size)) return;
  memset(start, 0, request->size);
}

OUT_OF_LINE int64_t allocate_slowly(int64_t id, int64_t size, int64_t alignment, int64_t flags,
                                    int64_t ceiling) {
  request request = {(uint64_t)size, (uint64_t)alignment, flags, (uint64_t)ceiling, 0, CLEAR_BYTES};
  if (request.size > TARN_MAX_SIZE) return TARN_BAD_SIZE;
  if (!is_alignment(request.alignment, TARN_MAX_ALIGNMENT)) return TARN_BAD_ALIGNMENT;
  uint64_t most_small = (flags & TARN_GROWING) != 0 ? TARN_MIN_GROWING_SIZE : TARN_MAX_SMALL_SIZE;
  request.size = aligned_size(request.size, min_of(request.alignment, UNIT_SIZE));
  bool small = request.alignment <= UNIT_SIZE && request.size <= most_small;
  int64_t address =
      try_request((uint64_t)id, small ? allocate_small : allocate_large, &request, request.size);
  if (address > 0 && (flags & TARN_ZEROED) != 0) clear((void *)address, &request);
  return address;
}

FLATTEN int64_t tarn_allocate(int64_t id, int64_t size, int64_t alignment, int64_t flags,
                              int64_t ceiling) {
  if (unlikely(alignment != 1 || flags != 0)) {
    return allocate_slowly(id, size, alignment, flags, ceiling);
  }
  int64_t address = tarn_try_allocate(id, size);
  return likely(address != TARN_RETRY) ? address : allocate_slowly(id, size, 1, 0, ceiling);
}

OUT_OF_LINE int64_t allocate_owned_otherwise(int64_t id, int64_t size, int64_t ceiling) {
  int64_t address = tarn_try_allocate_owned(id, size);
  return address > 0 ? address : allocate_slowly(id, size, 1, TARN_OWNED, ceiling);
}

// The stack of a small size in this thread's last thread heap, inside its gate, or NULL. With all
// other cases behind a tail call, the two functions that use it save no register.
ALWAYS_INLINE stack *usual_stack(thread_heap *local, int64_t id, int64_t size) {
  return likely(thread_heap_try(local, (uint64_t)id) && (uint64_t)size <= TARN_MAX_SMALL_SIZE)
             ? &local->stacks[class_of((uint64_t)size)]
             : NULL;
}

int64_t tarn_allocate_owned(int64_t id, int64_t size, int64_t ceiling) {
  thread_heap *local = this_thread.current;
  stack *usual = usual_stack(local, id, size);
  if (unlikely(usual == NULL || stack_is_empty(usual))) {
    return allocate_owned_otherwise(id, size, ceiling);
  }
  uint64_t address = stack_pop(local, class_of((uint64_t)size), OWNED);
  thread_heap_leave();
  return (int64_t)address;
}

static int take(uint64_t id, uint64_t address, enum block_kind kind, chunk_view *view,
                block *taken) {
  int status = lookup_block(id, address, view, taken);
  if (status != TARN_OK) return status;
  return block_take(view, *taken, kind) ? TARN_OK : TARN_NOT_LIVE;
}

static int free_locally(thread_heap *local, uint64_t address, enum block_kind kind) {
  chunk_view view;
  block freed;
  int status = take(local->zone->id, address, kind, &view, &freed);
  if (status != TARN_OK) return status;
  if (view.size_class < CLASS_COUNT) {
    thread_heap_free(local, view.size_class, address);
  } else {
    count_free(&local->counters, chunk_block_size(view.chunk));
    large_free(local->zone, local->stripe, view.chunk);
  }
  return TARN_OK;
}

// For a closed zone, and for a thread that cannot get a thread heap. It holds the roster's lock.
static int free_directly(heap *heap, uint64_t id, uint64_t address, enum block_kind kind) {
  chunk_view view;
  block freed;
  int status = take(id, address, kind, &view, &freed);
  if (status != TARN_OK) return status;
  count_free(&heap->roster.others[id % ZONE_COUNT], chunk_block_size(view.chunk));
  if (view.size_class < CLASS_COUNT) {
    return_blocks(NULL, view.size_class, &address, 1);
  } else {
    large_release(view.chunk);
  }
  return TARN_OK;
}

OUT_OF_LINE int64_t free_slowly(uint64_t id, uint64_t address, enum block_kind kind) {
  thread_heap *local = NULL;
  if (thread_heap_enter(id, &local) == TARN_OK) {
    int status = free_locally(local, address, kind);
    thread_heap_leave();
    return status;
  }
  heap *heap = roster_lock(id);
  if (heap == NULL) return TARN_CLOSED;
  int status = free_directly(heap, id, address, kind);
  roster_unlock_and_end_if_done(heap);
  return status;
}

FLATTEN int64_t tarn_free(int64_t id, int64_t address) {
  return likely(tarn_try_free(id, address) == TARN_OK)
             ? TARN_OK
             : free_slowly((uint64_t)id, (uint64_t)address, RAW);
}

OUT_OF_LINE int64_t free_owned_otherwise(int64_t id, int64_t address, int64_t size) {
  return tarn_try_free_owned(id, address, size) == TARN_OK
             ? TARN_OK
             : free_slowly((uint64_t)id, (uint64_t)address, OWNED);
}

int64_t tarn_free_owned(int64_t id, int64_t address, int64_t size) {
  thread_heap *local = this_thread.current;
  stack *usual = usual_stack(local, id, size);
  if (unlikely(usual == NULL || stack_is_full(usual))) {
    return free_owned_otherwise(id, address, size);
  }
  assert(tarn_owned_size(id, address) == size_classes[class_of((uint64_t)size)].size);
  stack_push(local, class_of((uint64_t)size), (uint64_t)address);
  thread_heap_leave();
  return TARN_OK;
}

// A raw block is seized meanwhile, so a racing free is refused and cannot release it under us.
static int64_t extend(thread_heap *local, request *request) {
  chunk_view view;
  block grown;
  int status = take(local->zone->id, request->address, kind_of(request), &view, &grown);
  if (status != TARN_OK) return status;
  uint64_t had = chunk_block_size(view.chunk);
  if (request->size > had) {
    status = view.size_class < CLASS_COUNT
                 ? TARN_NO_ROOM
                 : large_extend(local->zone, view.chunk, request->size, request->ceiling);
    count(&local->counters.allocated_bytes, chunk_block_size(view.chunk) - had);
  }
  (void)block_hand_out(grown, kind_of(request));
  return status;
}

int64_t tarn_extend(int64_t id, int64_t address, int64_t size, int64_t flags, int64_t ceiling) {
  if ((uint64_t)size > TARN_MAX_SIZE) return TARN_BAD_SIZE;
  request request = {(uint64_t)size, 1, flags, (uint64_t)ceiling, (uint64_t)address, CLEAR_NOTHING};
  int64_t had = (kind_of(&request) == RAW ? tarn_block_size : tarn_owned_size)(id, address);
  return had < 0
             ? had
             : try_request((uint64_t)id, extend, &request, size > had ? (uint64_t)(size - had) : 0);
}

static int64_t shrink(thread_heap *local, request *request) {
  chunk_view view;
  block shrunk;
  int status = take(local->zone->id, request->address, OWNED, &view, &shrunk);
  if (status != TARN_OK || view.size_class < CLASS_COUNT) return status;
  large_shrink(local->zone, view.chunk, request->size);
  count(&local->counters.freed_bytes, view.block_size - chunk_block_size(view.chunk));
  return TARN_OK;
}

int64_t tarn_shrink(int64_t id, int64_t address, int64_t size) {
  if ((uint64_t)size > TARN_MAX_SIZE) return TARN_BAD_SIZE;
  request request = {(uint64_t)size, 1, 0, 0, (uint64_t)address, CLEAR_NOTHING};
  return try_request((uint64_t)id, shrink, &request, 0);
}

// The exported functions on blocks: two small fast paths, and the slow paths behind them.
#include <string.h>

#include "large.h"
#include "lifecycle.h"
#include "threads.h"

ALWAYS_INLINE bool is_alignment(uint64_t alignment, uint64_t most) {
  return alignment - 1 < most && (alignment & (alignment - 1)) == 0;
}

ALWAYS_INLINE int64_t hand_out_large(thread_heap *local, chunk *chunk) {
  count_allocation(&local->counters, chunk_block_size(chunk));
  return (int64_t)block_hand_out(large_block(chunk));
}

ALWAYS_INLINE int64_t leave(thread_heap *local, int64_t result) {
  gate_leave(&local->gate);
  return result;
}

OUT_OF_LINE int64_t try_allocate_large(thread_heap *local, uint64_t last) {
  unsigned step = large_step(last);
  chunk *cached = step < CACHED_STEPS ? cache_take(&local->heap->cache, local->stripe, step) : NULL;
  return leave(local, cached != NULL ? hand_out_large(local, cached) : TARN_RETRY);
}

int64_t tarn_try_allocate(int64_t handle, int64_t size, int64_t alignment) {
  thread_heap *local = thread_heap_peek((uint64_t)handle);
  if (unlikely(local == NULL || !is_alignment((uint64_t)alignment, UNIT_SIZE))) return TARN_RETRY;
  if (unlikely(!gate_enter(&local->gate, (uint64_t)handle))) return leave(local, TARN_RETRY);
  uint64_t last = last_byte((uint64_t)size, (uint64_t)alignment);
  if (unlikely(last >= TARN_MAX_SMALL_SIZE)) return try_allocate_large(local, last);
  unsigned class_index = class_of_step[step_of(last)];
  if (unlikely(stack_is_empty(&local->stacks[class_index]))) return leave(local, TARN_RETRY);
  return leave(local, (int64_t)stack_pop(local, class_index));
}

// `chunk` is seized. If the cache has no slot for it, it becomes live again, for the slow path to free.
OUT_OF_LINE int64_t try_free_large(thread_heap *local, chunk *chunk) {
  uint64_t size = chunk_block_size(chunk);
  if (!cache_put(&local->heap->cache, local->stripe, chunk)) {
    (void)block_hand_out(large_block(chunk));
    return leave(local, TARN_RETRY);
  }
  count_free(&local->counters, size);
  return leave(local, TARN_OK);
}

int64_t tarn_try_free(int64_t handle, int64_t address) {
  thread_heap *local = thread_heap_peek((uint64_t)handle);
  if (unlikely(local == NULL)) return TARN_RETRY;
  chunk_view view;
  block freed;
  if (unlikely(!gate_enter(&local->gate, (uint64_t)handle) ||
               lookup_block((uint64_t)handle, (uint64_t)address, &view, &freed) != TARN_OK)) {
    return leave(local, TARN_RETRY);
  }
  if (unlikely(view.size_class >= CLASS_COUNT)) {
    return block_seize(&view, freed) ? try_free_large(local, view.chunk) : leave(local, TARN_RETRY);
  }
  if (unlikely(stack_is_full(&local->stacks[view.size_class]) || !block_seize(&view, freed))) {
    return leave(local, TARN_RETRY);
  }
  stack_push(local, view.size_class, freed);
  return leave(local, TARN_OK);
}

int64_t tarn_block_size(int64_t handle, int64_t address) {
  chunk_view view;
  block found;
  int status = lookup_block((uint64_t)handle, (uint64_t)address, &view, &found);
  if (status != TARN_OK) return status;
  return LOAD(found.live, relaxed) != 0 ? (int64_t)view.block_size : TARN_NOT_LIVE;
}

static int64_t allocate_small(thread_heap *local, request request) {
  unsigned class_index = class_of_step[step_of(last_byte(request.size, request.alignment))];
  if (stack_is_empty(&local->stacks[class_index])) {
    int status = thread_heap_refill(local, class_index, request.ceiling);
    if (status != TARN_OK) return status;
  }
  uint64_t address = stack_pop(local, class_index);
  if ((request.flags & TARN_ZEROED) != 0) memset((void *)address, 0, request.size);
  return (int64_t)address;
}

static int64_t allocate_large(thread_heap *local, request request) {
  // The same rounding as on the fast path, so that both look in the same slots of the cache.
  request.size = last_byte(request.size, min_of(request.alignment, UNIT_SIZE)) + 1;
  chunk *chunk = NULL;
  int status = large_allocate(local->heap, local->stripe, request, &chunk);
  return status == TARN_OK ? hand_out_large(local, chunk) : status;
}

int64_t tarn_allocate(int64_t handle, int64_t size, int64_t alignment, int32_t flags,
                      int64_t ceiling) {
  request request = {(uint64_t)size, (uint64_t)alignment, flags, (uint64_t)ceiling};
  if (request.size > TARN_MAX_SIZE) return TARN_BAD_SIZE;
  if (!is_alignment(request.alignment, TARN_MAX_ALIGNMENT)) return TARN_BAD_ALIGNMENT;
  thread_heap *local = NULL;
  int status = thread_heap_lock((uint64_t)handle, &local);
  if (status != TARN_OK) return status;
  uint64_t most_small = (flags & TARN_GROWING) != 0 ? TARN_MIN_GROWING_SIZE : TARN_MAX_SMALL_SIZE;
  bool small =
      request.alignment <= UNIT_SIZE && last_byte(request.size, request.alignment) < most_small;
  int64_t result = small ? allocate_small(local, request) : allocate_large(local, request);
  thread_heap_unlock(local);
  return result;
}

static int seize(uint64_t handle, uint64_t address, chunk_view *view, block *seized) {
  int status = lookup_block(handle, address, view, seized);
  if (status != TARN_OK) return status;
  return block_seize(view, *seized) ? TARN_OK : TARN_NOT_LIVE;
}

static int free_locally(thread_heap *local, uint64_t address) {
  chunk_view view;
  block freed;
  int status = seize(local->handle, address, &view, &freed);
  if (status != TARN_OK) return status;
  if (view.size_class < CLASS_COUNT) {
    thread_heap_free(local, view.size_class, freed);
  } else {
    count_free(&local->counters, chunk_block_size(view.chunk));
    large_free(local->heap, local->stripe, view.chunk);
  }
  return TARN_OK;
}

// For a closed heap, and for a thread that cannot get a thread heap.
static int free_directly(heap *heap, uint64_t handle, uint64_t address) {
  chunk_view view;
  block freed;
  int status = seize(handle, address, &view, &freed);
  if (status != TARN_OK) return status;
  count_free(&heap->direct, chunk_block_size(view.chunk));
  if (view.size_class < CLASS_COUNT) {
    return_blocks(NULL, &freed, 1);
  } else {
    units_release(view.chunk, 0);
  }
  heap_destroy_if_done(heap);
  return TARN_OK;
}

int64_t tarn_free(int64_t handle, int64_t address) {
  thread_heap *local = NULL;
  if (thread_heap_lock((uint64_t)handle, &local) == TARN_OK) {
    int status = free_locally(local, (uint64_t)address);
    thread_heap_unlock(local);
    return status;
  }
  heap *heap = heap_lock((uint64_t)handle);
  if (heap == NULL) return TARN_CLOSED;
  int status = free_directly(heap, (uint64_t)handle, (uint64_t)address);
  heap_unlock(heap);
  return status;
}

// The block is seized meanwhile, so a racing free is refused and cannot release it under us.
static int extend(thread_heap *local, uint64_t address, uint64_t size, uint64_t ceiling) {
  chunk_view view;
  block grown;
  int status = seize(local->handle, address, &view, &grown);
  if (status != TARN_OK) return status;
  uint64_t had = chunk_block_size(view.chunk);
  if (size > had) {
    status = view.size_class < CLASS_COUNT ? TARN_NO_ROOM
                                           : large_extend(local->heap, view.chunk, size, ceiling);
    count(&local->counters.allocated_bytes, chunk_block_size(view.chunk) - had);
  }
  (void)block_hand_out(grown);
  return status;
}

int64_t tarn_extend(int64_t handle, int64_t address, int64_t size, int64_t ceiling) {
  if ((uint64_t)size > TARN_MAX_SIZE) return TARN_BAD_SIZE;
  thread_heap *local = NULL;
  int status = thread_heap_lock((uint64_t)handle, &local);
  if (status != TARN_OK) return status;
  status = extend(local, (uint64_t)address, (uint64_t)size, (uint64_t)ceiling);
  thread_heap_unlock(local);
  return status;
}

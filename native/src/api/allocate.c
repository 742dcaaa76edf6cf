// The exported functions on blocks that may take locks and call the OS.
#include <string.h>

#include "api/lifecycle.h"
#include "heap/large.h"
#include "thread/threads.h"

static int64_t allocate_small(thread_heap *local, request request) {
  unsigned class_index = class_of(request.size);
  if (stack_is_empty(&local->stacks[class_index])) {
    int status = thread_heap_refill(local, class_index, request.ceiling);
    if (status != TARN_OK) return status;
  }
  uint64_t address = stack_pop(local, class_index);
  if ((request.flags & TARN_ZEROED) != 0) memset((void *)address, 0, request.size);
  return (int64_t)address;
}

static int64_t allocate_large(thread_heap *local, request request) {
  chunk *chunk = NULL;
  int status = large_allocate(local->heap, local->stripe, request, &chunk);
  return status == TARN_OK ? large_hand_out(&local->counters, chunk) : status;
}

OUT_OF_LINE int64_t allocate_slowly(int64_t handle, int64_t size, int64_t alignment, int32_t flags,
                                    int64_t ceiling) {
  request request = {(uint64_t)size, (uint64_t)alignment, flags, (uint64_t)ceiling};
  if (request.size > TARN_MAX_SIZE) return TARN_BAD_SIZE;
  if (!is_alignment(request.alignment, TARN_MAX_ALIGNMENT)) return TARN_BAD_ALIGNMENT;
  thread_heap *local = NULL;
  int status = thread_heap_lock((uint64_t)handle, &local);
  if (status != TARN_OK) return status;
  uint64_t most_small = (flags & TARN_GROWING) != 0 ? TARN_MIN_GROWING_SIZE : TARN_MAX_SMALL_SIZE;
  request.size = aligned_size(request.size, min_of(request.alignment, UNIT_SIZE));
  bool small = request.alignment <= UNIT_SIZE && request.size <= most_small;
  int64_t result = small ? allocate_small(local, request) : allocate_large(local, request);
  thread_heap_unlock(local);
  return result;
}

FLATTEN int64_t tarn_allocate(int64_t handle, int64_t size, int64_t alignment, int32_t flags,
                              int64_t ceiling) {
  if (unlikely(alignment != 1 || flags != 0)) {
    return allocate_slowly(handle, size, alignment, flags, ceiling);
  }
  int64_t address = tarn_try_allocate(handle, size);
  return likely(address != TARN_RETRY) ? address : allocate_slowly(handle, size, 1, 0, ceiling);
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

OUT_OF_LINE int64_t free_slowly(int64_t handle, int64_t address) {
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

FLATTEN int64_t tarn_free(int64_t handle, int64_t address) {
  return likely(tarn_try_free(handle, address) == TARN_OK) ? TARN_OK : free_slowly(handle, address);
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

// The exported functions on blocks that are wait-free, and so can be critical downcalls.
#include <string.h>

#include "heap/large.h"
#include "thread/threads.h"

ALWAYS_INLINE int64_t leave(thread_heap *local, int64_t result) {
  gate_leave(&local->gate);
  return result;
}

OUT_OF_LINE int64_t allocate_large(thread_heap *local, uint64_t size) {
  unsigned step = large_step(size);
  chunk *cached = step < CACHED_STEPS ? cache_take(&local->heap->cache, local->stripe, step) : NULL;
  return leave(local, cached != NULL ? large_hand_out(&local->counters, cached) : TARN_RETRY);
}

ALWAYS_INLINE int64_t allocate_inside_gate(thread_heap *local, uint64_t size) {
  if (unlikely(size > TARN_MAX_SMALL_SIZE)) return allocate_large(local, size);
  unsigned class_index = class_of(size);
  if (unlikely(stack_is_empty(&local->stacks[class_index]))) return leave(local, TARN_RETRY);
  return leave(local, (int64_t)stack_pop(local, class_index));
}

OUT_OF_LINE int64_t switch_and_allocate(uint64_t handle, uint64_t size) {
  thread_heap *local = thread_heap_switch(handle);
  return local != NULL ? allocate_inside_gate(local, size) : TARN_RETRY;
}

int64_t tarn_try_allocate(int64_t handle, int64_t size) {
  thread_heap *local = current_thread_heap;
  return likely(gate_enter(&local->gate, (uint64_t)handle))
             ? allocate_inside_gate(local, (uint64_t)size)
             : switch_and_allocate((uint64_t)handle, (uint64_t)size);
}

int64_t tarn_try_allocate_aligned(int64_t handle, int64_t size, int64_t alignment) {
  if (unlikely(size < 0 || !is_alignment((uint64_t)alignment, UNIT_SIZE))) return TARN_RETRY;
  return tarn_try_allocate(handle, (int64_t)aligned_size((uint64_t)size, (uint64_t)alignment));
}

FLATTEN int64_t tarn_try_allocate_zeroed(int64_t handle, int64_t size, int64_t alignment) {
  if (unlikely(size > TARN_MAX_ZEROED)) return TARN_RETRY;
  int64_t address = tarn_try_allocate_aligned(handle, size, alignment);
  return likely(address > 0) ? (int64_t)memset((void *)address, 0, (size_t)size) : address;
}

// `chunk` is seized. If the cache has no slot for it, it becomes live again for the slow path.
OUT_OF_LINE int64_t free_large(thread_heap *local, chunk *chunk) {
  uint64_t size = chunk_block_size(chunk);
  if (!cache_put(&local->heap->cache, local->stripe, chunk)) {
    (void)block_hand_out(large_block(chunk));
    return leave(local, TARN_RETRY);
  }
  count_free(&local->counters, size);
  return leave(local, TARN_OK);
}

ALWAYS_INLINE int64_t free_inside_gate(thread_heap *local, uint64_t handle, uint64_t address) {
  chunk_view view;
  block freed;
  if (unlikely(lookup_block(handle, address, &view, &freed) != TARN_OK)) {
    return leave(local, TARN_RETRY);
  }
  if (unlikely(view.size_class == CLASS_LARGE)) {
    return block_seize(&view, freed) ? free_large(local, view.chunk) : leave(local, TARN_RETRY);
  }
  if (unlikely(stack_is_full(&local->stacks[view.size_class]) || !block_seize(&view, freed))) {
    return leave(local, TARN_RETRY);
  }
  stack_push(local, view.size_class, freed);
  return leave(local, TARN_OK);
}

OUT_OF_LINE int64_t switch_and_free(uint64_t handle, uint64_t address) {
  thread_heap *local = thread_heap_switch(handle);
  return local != NULL ? free_inside_gate(local, handle, address) : TARN_RETRY;
}

int64_t tarn_try_free(int64_t handle, int64_t address) {
  thread_heap *local = current_thread_heap;
  return likely(gate_enter(&local->gate, (uint64_t)handle))
             ? free_inside_gate(local, (uint64_t)handle, (uint64_t)address)
             : switch_and_free((uint64_t)handle, (uint64_t)address);
}

int64_t tarn_block_size(int64_t handle, int64_t address) {
  chunk_view view;
  block found;
  int status = lookup_block((uint64_t)handle, (uint64_t)address, &view, &found);
  if (status != TARN_OK) return status;
  return LOAD(found.live, relaxed) != 0 ? (int64_t)view.block_size : TARN_NOT_LIVE;
}

void tarn_zero(int64_t address, int64_t length) { memset((void *)address, 0, (size_t)length); }

int64_t tarn_find(int64_t address, int64_t length, int64_t value) {
  return (int64_t)memchr((void *)address, (uint8_t)value, (size_t)length);
}

// The try functions, which are wait-free and so can be critical downcalls, and their plain twins
// that need no more than they do.
//
// The JIT takes any call for a place where its thread can stop, and drops the safepoint poll from a
// loop that has one. A critical downcall is no such place. So each of these functions declines now
// and then, which sends Java through an ordinary downcall. A free needs no count of its own, as it
// follows an allocation or else soon fills its stack.
#include <string.h>

#include "thread/this_thread.h"

// As many as the JIT itself lets a loop go round between two polls.
#define CALLS_PER_POLL 1024
// What counts as one more call, and the most that one call clears or searches.
#define BYTES_PER_CALL KIB
#define MAX_BYTES (32 * KIB)

ALWAYS_INLINE bool declines(uint64_t bytes) {
  this_thread.work += (uint32_t)(1 + bytes / BYTES_PER_CALL);
  if (likely(this_thread.work < CALLS_PER_POLL && bytes <= MAX_BYTES)) return false;
  this_thread.work = 0;
  return true;
}

ALWAYS_INLINE int64_t leave(int64_t result) {
  thread_heap_leave();
  return result;
}

OUT_OF_LINE int64_t allocate_large(thread_heap *local, uint64_t size, enum block_kind kind) {
  unsigned step = large_step(size);
  if (unlikely(step >= CACHED_STEPS)) return leave(TARN_RETRY);
  chunk *found = local->kept_size == step_size(step)
                     ? kept_take(local)
                     : cache_take(&local->zone->cache, local->stripe, step);
  return leave(found != NULL ? large_hand_out(&local->counters, found, kind) : TARN_RETRY);
}

_Static_assert(2 * TARN_PICK_ODDS <= CALLS_PER_POLL, "the picks are the allocations' polls");

OUT_OF_LINE int64_t pick(enum block_kind kind) {
  draw_next_pick();
  return leave(kind == OWNED ? TARN_PICKED : TARN_RETRY);
}

ALWAYS_INLINE int64_t allocate_inside_gate(thread_heap *local, uint64_t size,
                                           enum block_kind kind) {
  if (unlikely(--this_thread.until_pick == 0)) return pick(kind);
  if (unlikely(size > TARN_MAX_SMALL_SIZE)) return allocate_large(local, size, kind);
  unsigned class_index = class_of(size);
  if (unlikely(stack_is_empty(&local->stacks[class_index]))) return leave(TARN_RETRY);
  return leave((int64_t)stack_pop(local, class_index, kind));
}

OUT_OF_LINE int64_t switch_and_allocate(uint64_t id, uint64_t size, enum block_kind kind) {
  thread_heap *local = thread_heap_switch(id);
  if (local != NULL) return allocate_inside_gate(local, size, kind);
  // A thread that seldom allocates finds its gate shut each time, and must be picked as often.
  return this_thread.until_pick != 0 && --this_thread.until_pick == 0 ? pick(kind) : TARN_RETRY;
}

ALWAYS_INLINE int64_t try_allocate(int64_t id, int64_t size, enum block_kind kind) {
  thread_heap *local = this_thread.current;
  return likely(thread_heap_try(local, (uint64_t)id))
             ? allocate_inside_gate(local, (uint64_t)size, kind)
             : switch_and_allocate((uint64_t)id, (uint64_t)size, kind);
}

ALWAYS_INLINE int64_t try_aligned(int64_t id, int64_t size, int64_t alignment,
                                  enum block_kind kind) {
  if (unlikely(size < 0 || !is_alignment((uint64_t)alignment, UNIT_SIZE))) return TARN_RETRY;
  return try_allocate(id, (int64_t)aligned_size((uint64_t)size, (uint64_t)alignment), kind);
}

ALWAYS_INLINE int64_t try_zeroed(int64_t id, int64_t size, int64_t alignment,
                                 enum block_kind kind) {
  if (unlikely((uint64_t)size > MAX_BYTES)) return TARN_RETRY;
  int64_t address = try_aligned(id, size, alignment, kind);
  return likely(address > 0) ? (int64_t)memset((void *)address, 0, (size_t)size) : address;
}

int64_t tarn_try_allocate(int64_t id, int64_t size) { return try_allocate(id, size, RAW); }

int64_t tarn_try_allocate_owned(int64_t id, int64_t size) { return try_allocate(id, size, OWNED); }

int64_t tarn_try_allocate_aligned(int64_t id, int64_t size, int64_t alignment) {
  return try_aligned(id, size, alignment, RAW);
}

int64_t tarn_try_allocate_zeroed(int64_t id, int64_t size, int64_t alignment) {
  return try_zeroed(id, size, alignment, RAW);
}

int64_t tarn_try_allocate_owned_zeroed(int64_t id, int64_t size, int64_t alignment) {
  return try_zeroed(id, size, alignment, OWNED);
}

// `chunk` is taken. If there is no slot for it, it becomes live again for the slow path.
OUT_OF_LINE int64_t free_large(thread_heap *local, chunk *chunk, enum block_kind kind) {
  uint64_t size = chunk_block_size(chunk);
  STORE(&chunk->handed_out, false, relaxed);
  if (!kept_put(local, chunk) && !cache_put(&local->zone->cache, local->stripe, chunk)) {
    (void)large_make_live(chunk, kind);
    return leave(TARN_RETRY);
  }
  count_free(&local->counters, size);
  return leave(TARN_OK);
}

ALWAYS_INLINE int64_t free_by_lookup(thread_heap *local, uint64_t id, uint64_t address,
                                     enum block_kind kind) {
  chunk_view view;
  block freed;
  if (unlikely(lookup_block(id, address, &view, &freed) != TARN_OK)) return leave(TARN_RETRY);
  if (unlikely(view.size_class == CLASS_LARGE)) {
    return block_take(&view, freed, kind) ? free_large(local, view.chunk, kind) : leave(TARN_RETRY);
  }
  if (unlikely(stack_is_full(&local->stacks[view.size_class]) || !block_take(&view, freed, kind))) {
    return leave(TARN_RETRY);
  }
  stack_push(local, view.size_class, address);
  return leave(TARN_OK);
}

OUT_OF_LINE int64_t switch_and_free(uint64_t id, uint64_t address) {
  thread_heap *local = thread_heap_switch(id);
  return local != NULL ? free_by_lookup(local, id, address, RAW) : TARN_RETRY;
}

int64_t tarn_try_free(int64_t id, int64_t address) {
  thread_heap *local = this_thread.current;
  return likely(thread_heap_try(local, (uint64_t)id))
             ? free_by_lookup(local, (uint64_t)id, (uint64_t)address, RAW)
             : switch_and_free((uint64_t)id, (uint64_t)address);
}

OUT_OF_LINE int64_t free_any_size(thread_heap *local, uint64_t id, uint64_t address) {
  return free_by_lookup(local, id, address, OWNED);
}

ALWAYS_INLINE int64_t free_by_size(thread_heap *local, uint64_t id, uint64_t address,
                                   uint64_t size) {
  if (unlikely(size > TARN_MAX_SMALL_SIZE)) return free_any_size(local, id, address);
  unsigned class_index = class_of(size);
  assert(tarn_owned_size((int64_t)id, (int64_t)address) == size_classes[class_index].size);
  if (unlikely(stack_is_full(&local->stacks[class_index]))) return leave(TARN_RETRY);
  stack_push(local, class_index, address);
  return leave(TARN_OK);
}

OUT_OF_LINE int64_t switch_and_free_owned(uint64_t id, uint64_t address, uint64_t size) {
  thread_heap *local = thread_heap_switch(id);
  return local != NULL ? free_by_size(local, id, address, size) : TARN_RETRY;
}

int64_t tarn_try_free_owned(int64_t id, int64_t address, int64_t size) {
  thread_heap *local = this_thread.current;
  return likely(thread_heap_try(local, (uint64_t)id))
             ? free_by_size(local, (uint64_t)id, (uint64_t)address, (uint64_t)size)
             : switch_and_free_owned((uint64_t)id, (uint64_t)address, (uint64_t)size);
}

ALWAYS_INLINE int64_t block_size(int64_t id, int64_t address, enum block_kind kind) {
  chunk_view view;
  block found;
  int status = lookup_block((uint64_t)id, (uint64_t)address, &view, &found);
  if (status != TARN_OK) return status;
  return LOAD(found.live, relaxed) == (kind == RAW) ? (int64_t)view.block_size : TARN_NOT_LIVE;
}

ALWAYS_INLINE int64_t try_block_size(int64_t id, int64_t address, enum block_kind kind) {
  int64_t size = declines(0) ? TARN_RETRY : block_size(id, address, kind);
  return size >= 0 ? size : TARN_RETRY;
}

int64_t tarn_block_size(int64_t id, int64_t address) { return block_size(id, address, RAW); }

int64_t tarn_owned_size(int64_t id, int64_t address) { return block_size(id, address, OWNED); }

int64_t tarn_try_block_size(int64_t id, int64_t address) {
  return try_block_size(id, address, RAW);
}

int64_t tarn_try_owned_size(int64_t id, int64_t address) {
  return try_block_size(id, address, OWNED);
}

int64_t tarn_zero(int64_t address, int64_t length) {
  return (int64_t)memset((void *)address, 0, (size_t)length);
}

FLATTEN int64_t tarn_try_zero(int64_t address, int64_t length) {
  return declines((uint64_t)length) ? TARN_RETRY : tarn_zero(address, length);
}

int64_t tarn_find(int64_t address, int64_t length, int64_t value) {
  return (int64_t)memchr((void *)address, (uint8_t)value, (size_t)length);
}

FLATTEN int64_t tarn_try_find(int64_t address, int64_t length, int64_t value) {
  return declines((uint64_t)length) ? TARN_RETRY : tarn_find(address, length, value);
}

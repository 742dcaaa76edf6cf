#include "thread/thread_heap.h"

#include <string.h>

#include "chunk/chunk.h"
#include "space/pages.h"

#define STACK_AREA_BYTES (sizeof(block) * CLASS_COUNT * MAX_STACK)

_Static_assert(sizeof(thread_heap) <= 4 * KIB, "a sleeping thread costs one page");

thread_heap *thread_heap_take(heap *heap) {
  unsigned others = 0;
  for (thread_heap *each = LOAD(&heap->thread_heaps, acquire); each; each = each->next) {
    if (LOAD(&each->vacant, relaxed) && EXCHANGE(&each->vacant, false, acquire)) return each;
    others++;
  }
  thread_heap *made = os_map(THREAD_HEAP_BYTES + STACK_AREA_BYTES, 1);
  if (made == NULL) return NULL;
  gate_shut(&made->gate);
  made->heap = heap;
  STORE(&made->inbox.target, &made->inbox, relaxed);
  made->stripe = others % CACHE_STRIPES;
  made->stack_area = (char *)made + THREAD_HEAP_BYTES;
  os_mutex_init(&made->lock);
  made->next = LOAD(&heap->thread_heaps, relaxed);
  // Sequentially consistent with closing: it finds us on the list, or we find the heap closed.
  while (!CAS(&heap->thread_heaps, &made->next, made, seq_cst)) continue;
  return made;
}

int thread_heap_attach(thread_heap *local, uint64_t handle) {
  if (likely(local->handle == handle)) return TARN_OK;
  heap *heap = local->heap;
  // In this order: a heap that is destroyed and reopened between the reads has another handle.
  if (LOAD(&heap->closed, seq_cst) || LOAD(&heap->handle, seq_cst) != handle) return TARN_CLOSED;
  if (!budget_charge_metadata(heap->space.budget, THREAD_HEAP_BYTES)) return TARN_OVER_CEILING;
  local->handle = handle;
  local->stack_bytes_charged = 0;
  gate_open(&local->gate, handle);
  return TARN_OK;
}

static bool carve_stack(thread_heap *local, unsigned class_index) {
  const size_class *shape = &size_classes[class_index];
  uint64_t end = local->stack_bytes + shape->stack * sizeof(block);
  if (end > local->stack_bytes_charged) {
    if (!budget_charge_metadata(local->heap->space.budget, os_page_size)) return false;
    local->stack_bytes_charged += os_page_size;
  }
  block *bottom = (block *)(local->stack_area + local->stack_bytes);
  local->stacks[class_index] =
      (stack){bottom, (uint32_t)(uintptr_t)bottom, (uint32_t)(uintptr_t)(bottom + shape->stack)};
  local->stack_bytes = end;
  STORE(&local->inbox.target, &local->inbox, relaxed);
  return true;
}

static chunk *adopt(thread_heap *local, unsigned class_index) {
  chunk *adopted = inbox_pop(&local->inbox, class_index);
  if (adopted == NULL) {
    adopted = inbox_pop(&local->heap->orphans, class_index);
    if (adopted == NULL) return NULL;
    FETCH(add, &local->heap->adoptions, 1, relaxed);
  }
  STORE(&adopted->home, &local->inbox, relaxed);
  return adopted;
}

static int claim(thread_heap *local, unsigned class_index) {
  heap *heap = local->heap;
  chunk **owned = &local->owned[class_index];
  unit_request request = {.count = size_classes[class_index].units, .alignment = 1};
  int status = claim_preferring_warm(&heap->space, &heap->cache, request, owned);
  if (status != TARN_OK) return status;
  chunk_init(*owned, local->handle, class_index);
  STORE(&(*owned)->home, &local->inbox, relaxed);
  units_publish(*owned);
  return TARN_OK;
}

// Draws warm blocks from as many chunks as it takes; it stops at a chunk that has cold ones left.
static unsigned gather_warm(thread_heap *local, unsigned class_index, block *out, unsigned wanted) {
  chunk **owned = &local->owned[class_index];
  unsigned drawn = 0;
  while (*owned != NULL || (*owned = adopt(local, class_index)) != NULL) {
    chunk_collect(*owned);
    drawn += chunk_draw_warm(*owned, out + drawn, wanted - drawn);
    if (drawn == wanted || chunk_has_cold(*owned)) break;
    chunk_park(*owned);
    *owned = NULL;
  }
  return drawn;
}

int thread_heap_refill(thread_heap *local, unsigned class_index, uint64_t ceiling) {
  stack *stack = &local->stacks[class_index];
  if (stack->top == NULL && !carve_stack(local, class_index)) return TARN_OVER_CEILING;
  block drawn[MAX_STACK];
  unsigned wanted = size_classes[class_index].stack / 2U;
  unsigned count = gather_warm(local, class_index, drawn, wanted);
  if (count == 0) {
    int status = local->owned[class_index] != NULL ? TARN_OK : claim(local, class_index);
    if (status != TARN_OK) return status;
    budget *budget = local->heap->space.budget;
    count = chunk_draw_cold(local->owned[class_index], drawn, wanted, budget, ceiling);
    if (count == 0) return TARN_OVER_CEILING;
  }
  // Reversed, so that they are handed out by rising address.
  while (count > 0) *stack->top++ = drawn[--count];
  return TARN_OK;
}

void return_blocks(thread_heap *local, const block *blocks, unsigned length) {
  for (unsigned next = 0; next < length;) {
    unsigned first = next;
    chunk *chunk = chunk_of(blocks[next].address);
    // Neighbours often share a word of one chunk's bitmaps, and then they share its atomics.
    uint64_t word = (uint64_t)(blocks[next].live - chunk->live) / 64;
    uint64_t bits = 0;
    for (; next < length; next++) {
      uintptr_t index = (uintptr_t)blocks[next].live - (uintptr_t)chunk->live;
      if (index / 64 != word) break;
      bits |= bit_at(index);
    }
    if (local != NULL && local->owned[chunk->size_class] == chunk) {
      chunk->warm[word] |= bits;
      continue;
    }
    if (local != NULL && LOAD(&chunk->home, relaxed) != &local->inbox) {
      count(&local->counters.remote_frees, next - first);
    }
    chunk_free_remotely(chunk, word, bits);
  }
}

void thread_heap_free(thread_heap *local, unsigned class_index, block freed) {
  stack *stack = &local->stacks[class_index];
  if (stack->top == NULL && !carve_stack(local, class_index)) {
    count_free(&local->counters, size_classes[class_index].size);
    return_blocks(local, &freed, 1);
    return;
  }
  if (stack_is_full(stack)) {
    unsigned count = stack_count(stack);
    unsigned older = count / 2;
    block *bottom = stack->top - count;
    return_blocks(local, bottom, older);
    memmove(bottom, bottom + older, (count - older) * sizeof(block));
    stack->top -= older;
  }
  stack_push(local, class_index, freed);
}

void thread_heap_abandon(thread_heap *local) {
  for (unsigned index = 0; index < CLASS_COUNT; index++) {
    stack *stack = &local->stacks[index];
    if (stack->top == NULL) continue;
    return_blocks(local, stack->top - stack_count(stack), stack_count(stack));
    *stack = (struct stack){0};
    if (local->owned[index] != NULL) inbox_push(&local->inbox, local->owned[index]);
    local->owned[index] = NULL;
  }
  local->stack_bytes = 0;
}

uint64_t thread_heap_purge_stacks(thread_heap *local) {
  if (local->stack_bytes != 0) return 0;
  uint64_t purged = pages_purge_metadata(local->heap->space.budget, local->stack_area,
                                         local->stack_bytes_charged);
  local->stack_bytes_charged -= purged;
  return purged;
}

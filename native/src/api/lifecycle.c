#include "api/lifecycle.h"

#include "thread/threads.h"
#include "thread/trim.h"

static bool initialized;

static void initialize(void) {
  size_classes_init();
  initialized = os_init(threads_on_exit);
}

int64_t tarn_heap_open(int64_t limit) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  (void)pthread_once(&once, initialize);
  if (!initialized) return TARN_MAP_FAILED;
  return limit < 0 ? TARN_BAD_SIZE : heap_create((uint64_t)limit, NULL);
}

int64_t tarn_heap_open_private(int64_t handle) {
  heap *payer = heap_lock((uint64_t)handle);
  if (payer == NULL) return TARN_CLOSED;
  int64_t opened = LOAD(&payer->closed, relaxed) ? TARN_CLOSED : heap_create(0, payer);
  heap_unlock(payer);
  return opened;
}

typedef struct tally {
  uint64_t blocks;
  uint64_t bytes;
} tally;

static void add_to(tally *sum, counters *counters, bool frees) {
  sum->blocks += LOAD(frees ? &counters->frees : &counters->allocations, acquire);
  sum->bytes += LOAD(frees ? &counters->freed_bytes : &counters->allocated_bytes, acquire);
}

static tally sum_of(heap *heap, bool frees) {
  tally sum = {0};
  add_to(&sum, &heap->direct, frees);
  for (thread_heap *each = LOAD(&heap->thread_heaps, acquire); each; each = each->next) {
    add_to(&sum, &each->counters, frees);
  }
  return sum;
}

// Frees are summed first, so each one counted has its allocation counted. Whatever comes and goes
// between the two sums passes for live, so a reader that was held up tries again.
static void read_counts(heap *heap, tarn_stats *stats) {
  enum { ATTEMPTS = 4, TOLERATED_FREES = 256 };
  tally freed = sum_of(heap, true);
  for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
    tally allocated = sum_of(heap, false);
    stats->allocations = (int64_t)allocated.blocks;
    stats->allocated_bytes = (int64_t)allocated.bytes;
    stats->frees = (int64_t)freed.blocks;
    stats->freed_bytes = (int64_t)freed.bytes;
    freed = sum_of(heap, true);
    if (freed.blocks - (uint64_t)stats->frees <= TOLERATED_FREES) return;
  }
}

int64_t tarn_heap_stats(int64_t handle, tarn_stats *stats) {
  heap *heap = heap_find((uint64_t)handle);
  if (heap == NULL) return TARN_CLOSED;
  read_counts(heap, stats);
  budget *budget = heap->space.budget;
  uint64_t committed = LOAD(&budget->committed, acquire);
  stats->committed_bytes = (int64_t)committed;
  stats->metadata_bytes = (int64_t)min_of(LOAD(&budget->metadata, acquire), committed);
  stats->returned_bytes = (int64_t)LOAD(&budget->returned, acquire);
  stats->purges = (int64_t)LOAD(&budget->purges, acquire);
  stats->remote_frees = 0;
  stats->threads = 0;
  for (thread_heap *each = LOAD(&heap->thread_heaps, acquire); each; each = each->next) {
    stats->remote_frees += (int64_t)LOAD(&each->counters.remote_frees, acquire);
    stats->threads += !LOAD(&each->vacant, relaxed);
  }
  stats->orphans = LOAD(&heap->orphans.length, acquire);
  stats->adoptions = (int64_t)LOAD(&heap->adoptions, acquire);
  stats->takeovers = (int64_t)LOAD(&heap->takeovers, acquire);
  return heap_find((uint64_t)handle) != NULL ? TARN_OK : TARN_CLOSED;
}

int64_t tarn_heap_trim(int64_t handle, int32_t mode, int64_t max_bytes) {
  if (max_bytes < 0) return TARN_BAD_SIZE;
  heap *heap = heap_lock((uint64_t)handle);
  if (heap == NULL) return TARN_CLOSED;
  uint64_t purged = heap_trim(heap, mode == TARN_TRIM_AGED, (uint64_t)max_bytes);
  heap_unlock(heap);
  return (int64_t)purged;
}

void heap_destroy_if_done(heap *heap) {
  if (!LOAD(&heap->closed, relaxed) ||
      heap->final_direct_frees != LOAD(&heap->direct.frees, relaxed)) {
    return;
  }
  (void)heap_trim(heap, false, UINT64_MAX);  // releases and refunds every chunk
  // The handle goes first, so that a reader never takes reset counters for this generation's.
  STORE(&heap->handle, 0, seq_cst);
  for (thread_heap *each = LOAD(&heap->thread_heaps, acquire); each; each = each->next) {
    counters_reset(&each->counters);
  }
  heap_destroy(heap);
}

int64_t tarn_heap_close(int64_t handle) {
  heap *heap = heap_lock((uint64_t)handle);
  if (heap == NULL) return TARN_CLOSED;
  bool was_closed = EXCHANGE(&heap->closed, true, seq_cst);
  if (!was_closed) {
    heap_evict_threads(heap);
    // From here on every free is direct.
    heap->final_direct_frees =
        sum_of(heap, false).blocks - sum_of(heap, true).blocks + LOAD(&heap->direct.frees, relaxed);
    heap_destroy_if_done(heap);
  }
  heap_unlock(heap);
  return was_closed ? TARN_CLOSED : TARN_OK;
}

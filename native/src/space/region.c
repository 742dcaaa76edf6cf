#include "space/region.h"

#include <stdlib.h>
#include <string.h>

granule *granules;
uint64_t granule_count;

static os_mutex pool_lock = OS_MUTEX_INIT;
static _Atomic(region *) pool;

// Read-only until a region needs an entry, since mlockall would fill a writable table in.
bool regions_init(void) {
  uint64_t count = (uint64_t)1 << (48 - GRANULE_SHIFT);
  granules = os_reserve(count * sizeof(granule), 1);
  if (granules == NULL || !os_allow_reads(granules, count * sizeof(granule))) return false;
  granule_count = count;
  return true;
}

// Not one that is much larger, whose tables a heap with a small limit could not pay for.
static region *take_pooled(uint64_t units, bool is_private) {
  os_lock(&pool_lock, RANK_LEAF);
  region *each = NULL;
  for (_Atomic(region *) *at = &pool; (each = LOAD(at, relaxed)) != NULL; at = &each->next) {
    if (each->is_private != is_private) continue;
    if (each->unit_count < units || each->unit_count > 2 * units) continue;
    STORE(at, EXCHANGE(&each->next, NULL, relaxed), relaxed);
    break;
  }
  os_unlock(&pool_lock, RANK_LEAF);
  return each;
}

static bool map_tables(region *made) {
  uint64_t units = made->unit_count;
  made->leaves = (uint64_t)2 << highest_bit(group_count(made) - 1);
  uint64_t groups_at = units * sizeof(uint64_t);
  uint64_t pages_at = groups_at + group_count(made) * sizeof(unit_group);
  uint64_t runs_at = pages_at + units * sizeof(uint16_t);
  uint64_t described_at = runs_at + 2 * made->leaves * UNIT_KINDS;
  made->table_bytes = round_up(described_at + units * sizeof(chunk) / os_page_size, os_page_size);

  char *tables = os_map(made->table_bytes + units * sizeof(chunk));
  if (tables == NULL) return false;
  made->words = (_Atomic uint64_t *)tables;
  made->groups = (unit_group *)(tables + groups_at);
  made->pages = (_Atomic uint16_t *)(tables + pages_at);
  made->runs[UNCLAIMED] = (_Atomic uint8_t *)(tables + runs_at);
  made->runs[UNCLAIMED_WARM] = made->runs[UNCLAIMED] + 2 * made->leaves;
  made->described = (_Atomic bool *)(tables + described_at);
  made->chunks = (chunk *)(tables + made->table_bytes);
  return true;
}

static bool enter_granules(region *made) {
  uint64_t first = made->base >> UNIT_SHIFT;
  granule *end = granule_at(first + made->unit_count);
  uint64_t page = round_down((uintptr_t)granule_at(first), os_page_size);
  if (!os_allow_writes((void *)page, (uintptr_t)end - page)) return false;
  for (granule *each = granule_at(first); each < end; each++) {
    STORE(&each->chunks, (uintptr_t)made->chunks - first * sizeof(chunk), relaxed);
    STORE(&each->words, (uintptr_t)made->words - first * sizeof(uint64_t), release);
  }
  return true;
}

static region *map_region(uint64_t units, bool is_private) {
  region *made = aligned_alloc(CACHE_LINE, sizeof(region));
  if (made == NULL) return NULL;
  *made = (region){.unit_count = units, .is_private = is_private};
  os_mutex_init(&made->lock);
  made->base = (uintptr_t)os_reserve(units << UNIT_SHIFT, GRANULE_SIZE);
  if (made->base != 0 && map_tables(made) && enter_granules(made)) return made;
  os_unmap((void *)made->words, made->table_bytes + units * sizeof(chunk));
  os_unmap((void *)made->base, units << UNIT_SHIFT);
  free(made);
  return NULL;
}

region *region_take(uint64_t size, bool is_private) {
  uint64_t units = round_up(size, GRANULE_SIZE) >> UNIT_SHIFT;
  region *pooled = take_pooled(units, is_private);
  return pooled != NULL ? pooled : map_region(units, is_private);
}

// By a quarter or 1 MiB at a time, so that the calls are few.
bool region_open_up(region *region, uint64_t units) {
  if (likely(units <= LOAD(&region->writable_units, acquire))) return true;
  os_lock(&region->lock, RANK_LEAF);
  uint64_t had = LOAD(&region->writable_units, relaxed);
  uint64_t wanted =
      min_of(round_up(max_of(units, had + had / 4), MIB / UNIT_SIZE), region->unit_count);
  bool opened = os_allow_writes((void *)unit_address(region, had), (wanted - had) << UNIT_SHIFT);
  if (opened) STORE(&region->writable_units, wanted, release);
  os_unlock(&region->lock, RANK_LEAF);
  return opened;
}

// Only where a purge has failed, since the next heap would take the bytes that stayed for zeros.
static void clear_by_hand(region *region) {
  for (uint64_t unit = 0; unit < region->unit_count; unit++) {
    if (unit_pages(region, unit) != 0) memset((void *)unit_address(region, unit), 0, UNIT_SIZE);
  }
  memset((void *)region->words, 0, region->table_bytes);
}

void region_retire(region *retired) {
  if (EXCHANGE(&retired->in_use, false, relaxed)) clear_by_hand(retired);
  os_lock(&pool_lock, RANK_LEAF);
  STORE(&retired->next, LOAD(&pool, relaxed), relaxed);
  STORE(&pool, retired, relaxed);
  os_unlock(&pool_lock, RANK_LEAF);
}

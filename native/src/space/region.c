#include "space/region.h"

#include <string.h>

#include "base/os.h"

// Untouched entries cost no memory.
granule granules[GRANULE_COUNT];

static os_mutex pool_lock = OS_MUTEX_INIT;
static _Atomic(region *) pool;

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

static region *map_region(uint64_t units, bool is_private) {
  uint64_t size = units << UNIT_SHIFT;
  uint64_t groups_at = sizeof(region) + units * sizeof(uint64_t);
  uint64_t pages_at = groups_at + units / GROUP_UNITS * sizeof(unit_group);
  uint64_t table_bytes = round_up(pages_at + units * sizeof(uint16_t), os_page_size);

  char *data = os_map(size, GRANULE_SIZE);
  if (data == NULL) return NULL;
  char *tables = os_map(table_bytes + units * sizeof(chunk), 1);
  if (tables == NULL) {
    os_unmap(data, size);
    return NULL;
  }
  region *made = (region *)tables;
  made->base = (uintptr_t)data;
  made->unit_count = units;
  made->is_private = is_private;
  made->words = (_Atomic uint64_t *)(made + 1);
  made->groups = (unit_group *)(tables + groups_at);
  made->pages = (_Atomic uint16_t *)(tables + pages_at);
  made->chunks = (chunk *)(tables + table_bytes);
  made->table_bytes = table_bytes;
  STORE(&made->free_units, (int64_t)units, relaxed);
  uint64_t first = made->base >> UNIT_SHIFT;
  for (granule *each = granule_at(first); each < granule_at(first + units); each++) {
    STORE(&each->chunks, (uintptr_t)made->chunks - first * sizeof(chunk), relaxed);
    STORE(&each->words, (uintptr_t)made->words - first * sizeof(uint64_t), release);
  }
  return made;
}

region *region_take(uint64_t size, bool is_private) {
  uint64_t units = round_up(size, GRANULE_SIZE) >> UNIT_SHIFT;
  region *pooled = take_pooled(units, is_private);
  return pooled != NULL ? pooled : map_region(units, is_private);
}

void region_retire(region *retired) {
  assert(LOAD(&retired->free_units, relaxed) == (int64_t)retired->unit_count);
  // Locked memory refuses the purge and keeps its bytes, which the next heap would take for zeros.
  if (!os_purge((void *)retired->base, retired->unit_count << UNIT_SHIFT)) {
    for (uint64_t unit = 0; unit < retired->unit_count; unit++) {
      char *start = (char *)(retired->base + (unit << UNIT_SHIFT));
      if (unit_pages(retired, unit) != 0) memset(start, 0, UNIT_SIZE);
    }
  }
  (void)os_purge(retired->chunks, retired->unit_count * sizeof(chunk));
  memset((void *)retired->pages, 0, retired->unit_count * sizeof(uint16_t));
  memset(retired->groups, 0, retired->unit_count / GROUP_UNITS * sizeof(unit_group));

  os_lock(&pool_lock, RANK_LEAF);
  STORE(&retired->next, LOAD(&pool, relaxed), relaxed);
  STORE(&pool, retired, relaxed);
  os_unlock(&pool_lock, RANK_LEAF);
}

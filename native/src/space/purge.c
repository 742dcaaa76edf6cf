#include "space/purge.h"

#include "space/lookup.h"
#include "space/runs.h"
#include "space/units.h"

// A purge claims its units like anyone else, or it could wipe a new owner's bytes. Giving them back
// marks their group unswept, so one that the OS refused is tried again.
static void purge_run(sweep *sweep, region *region, uint64_t from, uint64_t to) {
  if (!units_borrow(region, from, to)) {
    mark_unswept(region, from / GROUP_UNITS);
    return;
  }
  (void)pages_purge(sweep, region, unit_address(region, from), unit_address(region, to));
  units_give_back(region, from, to);
}

// While its bit is set, a chunk's end stays where it is.
static bool purge_tail(sweep *sweep, region *region, uint64_t unit) {
  _Atomic uint64_t *tail = &region->groups[unit / GROUP_UNITS].tail;
  bool purged = true;
  os_lock(&region->lock, RANK_LEAF);
  if ((LOAD(tail, acquire) & bit_at(unit)) != 0) {
    uint64_t end = chunk_end(chunk_of(unit_address(region, unit)));
    purged = pages_purge(sweep, region, end, unit_address(region, unit + 1));
    if (purged) FETCH(and, tail, ~bit_at(unit), release);
  }
  os_unlock(&region->lock, RANK_LEAF);
  return purged;
}

enum page_use descriptor_page_use(region *region, uint64_t page) {
  enum page_use use = PAGE_SPARE;
  uint64_t last = ((page + 1) * os_page_size - 1) / sizeof(chunk);
  for (uint64_t unit = page * os_page_size / sizeof(chunk); unit <= last; unit++) {
    if ((LOAD(&region->groups[unit / GROUP_UNITS].claimed, seq_cst) & bit_at(unit)) == 0) continue;
    uint64_t word = LOAD(&region->words[unit], acquire);
    if (word == 0) use = PAGE_UNDECIDED;  // a claim or a release is under way
    if (word != 0 && back_offset(word) == 0) return PAGE_IN_USE;
  }
  return use;
}

// The flag is cleared before the look that decides; see describe() in units.c.
static bool purge_descriptors(sweep *sweep, region *region, uint64_t page) {
  _Atomic bool *described = &region->described[page];
  if (!LOAD(described, acquire) || descriptor_page_use(region, page) == PAGE_IN_USE) return true;
  os_lock(&region->lock, RANK_LEAF);
  STORE(described, false, seq_cst);
  bool purged =
      descriptor_page_use(region, page) == PAGE_SPARE &&
      pages_purge_metadata(sweep, (char *)region->chunks + page * os_page_size, os_page_size);
  STORE(described, !purged, release);
  os_unlock(&region->lock, RANK_LEAF);
  return purged;
}

// Returns whether nothing is left for later.
static bool purge_group(sweep *sweep, region *region, uint64_t index) {
  unit_group *group = &region->groups[index];
  uint64_t first = index * GROUP_UNITS;
  uint64_t warm = units_of_kind(group, UNCLAIMED_WARM);
  uint64_t tails = LOAD(&group->tail, seq_cst);
  uint64_t young = sweep->aged ? (warm | tails) & ~LOAD(&group->idle, relaxed) : 0;
  if (young != 0) FETCH(or, &group->idle, young, relaxed);

  for (uint64_t due = warm & ~young; due != 0;) {
    uint64_t beyond = due + bit_at(lowest_bit(due));  // the carry clears the run
    purge_run(sweep, region, first + lowest_bit(due),
              first + (beyond != 0 ? lowest_bit(beyond) : GROUP_UNITS));
    due &= beyond;
  }
  bool done = true;
  for (uint64_t due = tails & ~young; due != 0; due &= due - 1) {
    done &= purge_tail(sweep, region, first + lowest_bit(due));
  }
  if (young != 0) return false;  // a pulsing load will want the descriptors again too
  uint64_t last_page = ((first + GROUP_UNITS) * sizeof(chunk) - 1) / os_page_size;
  for (uint64_t page = first * sizeof(chunk) / os_page_size; page <= last_page; page++) {
    done &= purge_descriptors(sweep, region, page);
  }
  return done;
}

static void purge_region(sweep *sweep, region *region) {
  STORE(&region->unswept, false, seq_cst);
  for (uint64_t group = 0; group < group_count(region); group++) {
    _Atomic bool *unswept = &region->groups[group].unswept;
    if (!LOAD(unswept, seq_cst)) continue;
    STORE(unswept, false, seq_cst);
    if (!sweep_goes_on(sweep)) {
      mark_unswept(region, group);
      return;
    }
    if (!purge_group(sweep, region, group)) mark_unswept(region, group);
  }
}

void space_purge(space *space, sweep *sweep) {
  FOR_EACH_REGION(each, space) {
    if (sweep_goes_on(sweep) && LOAD(&each->unswept, seq_cst)) purge_region(sweep, each);
  }
}

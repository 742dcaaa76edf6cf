#include "space/runs.h"

uint64_t runs_scan(region *region, enum unit_kind kind, bool is, uint64_t from, uint64_t to) {
  uint64_t ahead = UINT64_MAX << (from % GROUP_UNITS);
  for (uint64_t group = from / GROUP_UNITS; group * GROUP_UNITS < to; group++) {
    uint64_t bits = units_of_kind(&region->groups[group], kind);
    bits = (is ? bits : ~bits) & ahead;
    if (bits != 0) return min_of(group * GROUP_UNITS + lowest_bit(bits), to);
    ahead = UINT64_MAX;
  }
  return to;
}

// Node 1 is the root, and the children of n are 2n and 2n + 1.
uint64_t runs_next(region *region, enum unit_kind kind, uint64_t group, uint64_t length) {
  if (group >= group_count(region)) return group_count(region);
  uint64_t node = group == 0 ? 1 : region->leaves + group;
  for (;;) {
    if (LOAD(&region->runs[kind][node], acquire) >= min_of(length, LONG_RUN)) {
      if (node >= region->leaves) return min_of(node - region->leaves, group_count(region));
      node *= 2;
    } else {
      node >>= lowest_bit(~node);  // up, for as long as this is a right child
      if (node++ == 0) return group_count(region);
    }
  }
}

uint64_t runs_measure(region *region, enum unit_kind kind, uint64_t group) {
  uint64_t longest = 0;
  for (uint64_t bits = units_of_kind(&region->groups[group], kind); bits != 0;) {
    uint64_t start = lowest_bit(bits);
    uint64_t beyond = bits + bit_at(start);  // the carry clears the run and sets the next bit
    if (beyond == 0) {
      uint64_t first = group * GROUP_UNITS + start;
      uint64_t most = min_of(first + LONG_RUN, region->unit_count);
      return max_of(longest,
                    runs_scan(region, kind, false, (group + 1) * GROUP_UNITS, most) - first);
    }
    longest = max_of(longest, lowest_bit(beyond) - start);
    bits &= beyond;
  }
  return longest;
}

static uint64_t due_at(region *region, enum unit_kind kind, uint64_t node) {
  _Atomic uint8_t *tree = region->runs[kind];
  return node >= region->leaves
             ? runs_measure(region, kind, node - region->leaves)
             : max_of(LOAD(&tree[2 * node], seq_cst), LOAD(&tree[2 * node + 1], seq_cst));
}

// Whoever stores looks again, so a stale value never has the last word. Returns whether it stored.
static bool refresh_node(region *region, enum unit_kind kind, uint64_t node) {
  for (bool stored = false;; stored = true) {
    uint64_t due = due_at(region, kind, node);
    if (LOAD(&region->runs[kind][node], seq_cst) == due) return stored;
    STORE(&region->runs[kind][node], (uint8_t)due, seq_cst);
  }
}

uint64_t runs_refresh(region *region, enum unit_kind kind, uint64_t group) {
  uint64_t leaf = region->leaves + group;
  for (uint64_t node = leaf; node > 0 && refresh_node(region, kind, node);) node /= 2;
  return LOAD(&region->runs[kind][leaf], relaxed);
}

void runs_note_release(region *region, uint64_t from, uint64_t to) {
  for (enum unit_kind kind = UNCLAIMED; kind < UNIT_KINDS; kind++) {
    // A run that ended at `from` has grown, and may start a few groups back.
    uint64_t group = from / GROUP_UNITS;
    while (group > 0 && group * GROUP_UNITS + LONG_RUN > from &&
           runs_scan(region, kind, false, group * GROUP_UNITS - 1, from) == from) {
      group--;
    }
    for (; group * GROUP_UNITS < to; group++) (void)runs_refresh(region, kind, group);
  }
}

void runs_init(region *region) {
  _Atomic uint8_t *tree = region->runs[UNCLAIMED];
  for (uint64_t node = region->leaves + group_count(region) - 1; node > 0; node--) {
    STORE(&tree[node], (uint8_t)due_at(region, UNCLAIMED, node), release);
  }
}

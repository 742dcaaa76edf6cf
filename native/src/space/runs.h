// Finds runs of free units in time that does not grow with the heap; model: docs/models/Runs.tla.
//
// For each kind of unit, a region has a binary tree of bytes with a leaf for each group. A leaf is
// at least the length of the longest run that can start in its group, up to LONG_RUN, and a node is
// the larger of its children. Releases refresh the tree at once. Claims leave it too high, and the
// search that it misleads refreshes it. It confers no right: the claim's CAS decides.
#pragma once

#include "space/region.h"

#define LONG_RUN 255

static inline uint64_t units_of_kind(unit_group *group, enum unit_kind kind) {
  uint64_t unclaimed = ~LOAD(&group->claimed, seq_cst);
  return kind == UNCLAIMED_WARM ? unclaimed & LOAD(&group->warm, seq_cst) : unclaimed;
}

// The first unit in [from, to) that is (or is not) of this kind, or `to`.
uint64_t runs_scan(region *region, enum unit_kind kind, bool is, uint64_t from, uint64_t to);

// The first group from `group` on in which a run of `length` may start, or group_count.
uint64_t runs_next(region *region, enum unit_kind kind, uint64_t group, uint64_t length);

// What a group's leaf should be.
uint64_t runs_measure(region *region, enum unit_kind kind, uint64_t group);

// Makes a group's leaf so, and returns it. Lock-free.
uint64_t runs_refresh(region *region, enum unit_kind kind, uint64_t group);

// Call it once units [from, to) are unclaimed.
void runs_note_release(region *region, uint64_t from, uint64_t to);

// Sets the trees of a dormant region to "all unclaimed". From then on searches find it.
void runs_init(region *region);

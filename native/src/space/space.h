// A zone's address space: its regions, and how they come into use and go out of it.
#pragma once

#include "space/pages.h"

typedef struct space {
  budget *budget;
  bool is_private;
  _Atomic(region *) regions;   // oldest first; grows only, until the heap ends
  _Atomic uint64_t additions;  // regions brought into use so far
  os_mutex lock;               // for doing that
} space;

#define FOR_EACH_REGION(each, space)                               \
  for (region * (each) = LOAD(&(space)->regions, acquire); (each); \
       (each) = LOAD(&(each)->next, acquire))

// Brings a region of `need` bytes or more into use, unless another thread has added one since the
// caller read `additions`. Returns a tarn_status.
int space_add_region(space *space, uint64_t additions, uint64_t need);

// No other thread may be claiming or releasing during these two.

// Makes each region that has no chunk and no committed page dormant.
void space_rest(space *space, sweep *sweep);

// Gives up all regions. No chunk may remain.
void space_retire(space *space);

// Purging what no chunk's holder has the right to: unclaimed units, the tails of chunks, and pages
// of descriptors on which no chunk is described. One thread at a time purges a space.
#pragma once

#include "space/space.h"

// An aged sweep takes only what has gone unused since the previous one.
void space_purge(space *space, sweep *sweep);

// Whether a chunk starts at a unit whose descriptor touches this page; for the validator too.
enum page_use { PAGE_SPARE, PAGE_UNDECIDED, PAGE_IN_USE };
enum page_use descriptor_page_use(region *region, uint64_t page);

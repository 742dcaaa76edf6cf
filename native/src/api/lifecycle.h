// A heap from opening to destruction: the exported functions on whole heaps.
#pragma once

#include "heap/heap.h"

// Destroys a locked heap if it is closed and its last block is gone.
void heap_destroy_if_done(heap *heap);

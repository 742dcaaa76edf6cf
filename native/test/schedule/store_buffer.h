// A thread's stores that others cannot see yet. They reach memory in order, and the thread's own
// loads see them at once: x86's total store order.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { BUFFERED_STORES = 16 };

typedef struct store {
  void *at;
  size_t size;
  uint64_t value;
} store;

typedef struct store_buffer {
  unsigned length;
  store stores[BUFFERED_STORES];  // oldest first
} store_buffer;

// With a NULL buffer, these two go straight to memory.
void buffer_store(store_buffer *buffer, store store);
uint64_t buffer_load(const store_buffer *buffer, const void *at, size_t size);

// Writes the oldest `count` stores to memory, or all if there are fewer.
void buffer_drain(store_buffer *buffer, unsigned count);

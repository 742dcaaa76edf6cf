#include "store_buffer.h"

#include <string.h>

// Both platforms are little-endian, so a value's low bytes come first.
static void write_through(store store) { memcpy(store.at, &store.value, store.size); }

void buffer_store(store_buffer *buffer, store store) {
  if (buffer == NULL) {
    write_through(store);
    return;
  }
  if (buffer->length == BUFFERED_STORES) buffer_drain(buffer, 1);
  buffer->stores[buffer->length++] = store;
}

uint64_t buffer_load(const store_buffer *buffer, const void *at, size_t size) {
  for (unsigned index = buffer != NULL ? buffer->length : 0; index-- > 0;) {
    if (buffer->stores[index].at == at) return buffer->stores[index].value;
  }
  if (size == sizeof(uint64_t)) return *(const uint64_t *)at;
  if (size == sizeof(uint32_t)) return *(const uint32_t *)at;
  return size == sizeof(uint16_t) ? *(const uint16_t *)at : *(const uint8_t *)at;
}

void buffer_drain(store_buffer *buffer, unsigned count) {
  if (count > buffer->length) count = buffer->length;
  for (unsigned index = 0; index < count; index++) write_through(buffer->stores[index]);
  buffer->length -= count;
  memmove(buffer->stores, buffer->stores + count, buffer->length * sizeof(store));
}

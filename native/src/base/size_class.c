#include "base/size_class.h"

size_class size_classes[CLASS_COUNT + 1];
uint8_t class_by_16[TARN_MAX_SMALL_SIZE / 16 + 1];

// Enough blocks that a chunk change is rare, in a chunk small enough to drain.
#define WANTED_BLOCKS 32
#define MAX_CHUNK_UNITS 16

// A stack of n blocks takes the slow path about once in (n / 2)^2 random operations.
#define STACK_BYTES (512 * KIB)

static bool is_class(unsigned step) {
  uint64_t size = step_size(step);
  uint64_t power = (uint64_t)1 << highest_bit(size - 1);
  return size <= 256 || size % (power / 8) == 0 || step_size(step - 1) == power;
}

static size_class describe(uint64_t size) {
  uint64_t room = min_of(round_up(size * WANTED_BLOCKS, UNIT_SIZE), MAX_CHUNK_UNITS * UNIT_SIZE);
  uint64_t blocks = min_of(room / size, MAX_BLOCKS);
  return (size_class){
      .size = (uint32_t)size,
      .reciprocal = (uint32_t)(UINT32_MAX / size + 1),
      .blocks = (uint16_t)blocks,
      .units = (uint8_t)(round_up(blocks * size, UNIT_SIZE) / UNIT_SIZE),
      .stack = (uint8_t)max_of(2, min_of(STACK_BYTES / size, MAX_STACK)),
  };
}

void size_classes_init(void) {
  unsigned count = 0;
  uint64_t covered = 0;
  for (unsigned step = 0; step < SMALL_STEPS; step++) {
    if (!is_class(step)) continue;
    while (covered <= step_size(step) / 16) class_by_16[covered++] = (uint8_t)count;
    size_classes[count++] = describe(step_size(step));
  }
  assert(count == CLASS_COUNT && size_classes[count - 1].size == TARN_MAX_SMALL_SIZE);
}

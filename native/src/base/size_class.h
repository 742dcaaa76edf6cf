// Sizes. A step is a size rounded up to 16 bytes (up to 1 KiB) or to a 32nd of a doubling (above).
// Large blocks come in steps. Small blocks come in classes: every fourth step, and also the first
// step above each power of two, where a payload plus its framing lands.
//
// A size that is a multiple of a power of two lands in a step, and a class, that is a multiple of
// it too. So rounding the size up is all that an alignment up to one unit takes.
#pragma once

#include "base/base.h"
#include "tarn.h"

#define UNIT_SHIFT 16
#define UNIT_SIZE ((uint64_t)1 << UNIT_SHIFT)  // a multiple of every page size that Linux uses
_Static_assert(UNIT_SIZE == TARN_UNIT_SIZE, "the header states it");

enum {
  CLASS_COUNT = 107,
  SMALL_STEPS = 321,   // up to TARN_MAX_SMALL_SIZE
  CACHED_STEPS = 576,  // up to 64 MiB; larger blocks are huge, and rounded to pages only
  MAX_BLOCKS = 256,    // in one chunk
  MAX_STACK = 64,
};

// The class of chunks that hold one block.
enum { CLASS_LARGE = CLASS_COUNT };

typedef struct size_class {
  _Alignas(16) uint32_t size;
  uint32_t reciprocal;  // offset * reciprocal >> 32 is the index of the block that starts there
  uint16_t blocks;      // in each chunk
  uint8_t units;
  uint8_t stack;  // the most blocks that a thread keeps
} size_class;

extern size_class size_classes[CLASS_COUNT + 1];  // CLASS_LARGE is all zeros
extern uint8_t class_by_16[TARN_MAX_SMALL_SIZE / 16 + 1];

void size_classes_init(void);

// One load, and no branch for mixed sizes to mispredict.
ALWAYS_INLINE unsigned class_of(uint64_t size) { return class_by_16[(size + 15) / 16]; }

// Size 0 counts as 1.
ALWAYS_INLINE uint64_t aligned_size(uint64_t size, uint64_t alignment) {
  return round_up(size + (size == 0), alignment);
}

// `last` is the size less one.
ALWAYS_INLINE unsigned step_of(uint64_t last) {
  unsigned top = highest_bit(last | 512);
  return ((top - 9) << 5) + (unsigned)(last >> (top - 5));
}

ALWAYS_INLINE uint64_t step_size(unsigned step) {
  return step < 64 ? ((uint64_t)step + 1) * 16 : (uint64_t)(step % 32 + 33) << (step / 32 + 3);
}

#include "chunk/chunk.h"

#include "base/os.h"

// What one refill may commit beyond its first block. Small, so that the committed figure stays
// close to what is resident, even with thousands of threads.
#define COLD_BATCH_BYTES (8 * KIB)

static bool any(const uint64_t bits[BLOCK_WORDS]) {
  uint64_t all = 0;
  for (unsigned word = 0; word < BLOCK_WORDS; word++) all |= bits[word];
  return all != 0;
}

void chunk_init(chunk *chunk, uint64_t zone, unsigned class_index) {
  const size_class *shape = &size_classes[class_index];
  STORE(&chunk->zone, zone, relaxed);
  STORE(&chunk->block_size, shape->size, relaxed);
  chunk->size_class = (uint8_t)class_index;
  chunk->blocks = shape->blocks;
  STORE(&chunk->references, 1, relaxed);
  for (unsigned word = 0; word < BLOCK_WORDS; word++) {
    chunk->warm[word] = 0;
    chunk->idle[word] = 0;
    chunk->cold[word] = bits_in_word(word, 0, shape->blocks);
  }
}

void chunk_collect(chunk *chunk) {
  for (unsigned word = 0; word < BLOCK_WORDS; word++) {
    if (LOAD(&chunk->remote[word], seq_cst) == 0) continue;
    // Acquire: the freer's last writes to these blocks precede our reuse or purge of them.
    chunk->warm[word] |= EXCHANGE(&chunk->remote[word], 0, acquire);
  }
}

unsigned chunk_draw_warm(chunk *chunk, uint64_t *out, unsigned wanted) {
  unsigned drawn = 0;
  uint64_t start = chunk_address(chunk);
  uint64_t size = chunk_block_size(chunk);
  for (unsigned word = 0; word < BLOCK_WORDS && drawn < wanted; word++) {
    uint64_t warm = chunk->warm[word];
    for (; warm != 0 && drawn < wanted; warm &= warm - 1) {
      out[drawn++] = start + (word * 64 + lowest_bit(warm)) * size;
    }
    chunk->warm[word] = warm;
    // Frees on other threads read this cache line, so write it only when needed.
    if ((chunk->idle[word] & ~warm) != 0) chunk->idle[word] &= warm;
  }
  return drawn;
}

unsigned chunk_draw_cold(chunk *chunk, uint64_t *out, unsigned wanted, budget *budget,
                         uint64_t ceiling) {
  unsigned drawn = 0;
  uint64_t fresh = 0;
  for (unsigned word = 0; word < BLOCK_WORDS; word++) {
    for (uint64_t *cold = &chunk->cold[word]; *cold != 0 && drawn < wanted; *cold &= *cold - 1) {
      uint64_t next =
          chunk_address(chunk) + (word * 64 + lowest_bit(*cold)) * chunk_block_size(chunk);
      uint64_t end = next + chunk_block_size(chunk);
      uint64_t missing = pages_missing(chunk->region, next, end);
      fresh += missing;
      if (missing > 0 && ((drawn > 0 && fresh > COLD_BATCH_BYTES) ||
                          !pages_commit(budget, chunk->region, next, end, ceiling))) {
        return drawn;
      }
      out[drawn++] = next;
    }
  }
  return drawn;
}

bool chunk_has_warm(const chunk *chunk) { return any(chunk->warm); }
bool chunk_has_cold(const chunk *chunk) { return any(chunk->cold); }

bool chunk_is_drained(chunk *chunk) {
  for (unsigned word = 0; word < BLOCK_WORDS; word++) {
    if ((chunk->warm[word] | chunk->cold[word]) != bits_in_word(word, 0, chunk->blocks)) {
      return false;
    }
  }
  return true;
}

// Blocks [from, to) are free. A run that ends the chunk takes the rest of its last page along.
static bool purge_blocks(chunk *chunk, sweep *sweep, unsigned from, unsigned to) {
  uint64_t start = chunk_address(chunk);
  uint64_t size = chunk_block_size(chunk);
  uint64_t end = to == chunk->blocks ? round_up(to * size, os_page_size) : to * size;
  for (unsigned word = 0; word < BLOCK_WORDS; word++) {
    chunk->cold[word] |= bits_in_word(word, from, to);
    chunk->warm[word] &= ~chunk->cold[word];
    chunk->idle[word] &= chunk->warm[word];
  }
  return pages_purge(sweep, chunk->region, start + from * size, start + end);
}

// The first block from `from` on whose bit is `set`, or `count`.
static unsigned next_block(const uint64_t bits[BLOCK_WORDS], bool set, unsigned from,
                           unsigned count) {
  for (unsigned word = from / 64; word < BLOCK_WORDS; word++) {
    uint64_t found = (set ? bits[word] : ~bits[word]) & bits_in_word(word, from, count);
    if (found != 0) return word * 64 + lowest_bit(found);
  }
  return count;
}

bool chunk_purge(chunk *chunk, sweep *sweep) {
  uint64_t due[BLOCK_WORDS];
  for (unsigned word = 0; word < BLOCK_WORDS; word++) {
    due[word] = chunk->cold[word] | (sweep->aged ? chunk->idle[word] : chunk->warm[word]);
    if (sweep->aged) chunk->idle[word] = chunk->warm[word];
  }
  unsigned count = chunk->blocks;
  bool purged = true;
  unsigned to = 0;
  do {
    unsigned from = next_block(due, true, to, count);
    to = next_block(due, false, from, count);
    purged &= purge_blocks(chunk, sweep, from, to);
  } while (to < count);
  return purged && !chunk_has_warm(chunk);
}

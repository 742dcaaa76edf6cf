// Compiler hints, short names for atomic operations, and arithmetic.
#pragma once

#include <assert.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define likely(x) __builtin_expect(!!(x), 1)
#define unlikely(x) __builtin_expect(!!(x), 0)
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define FLATTEN __attribute__((flatten))
#define OUT_OF_LINE static __attribute__((noinline))

// Every atomic operation goes through one of these. `order` is relaxed, acquire, release, acq_rel
// or seq_cst. The test build that explores schedules brings its own.
#ifndef TARN_SIMULATED_THREADS
#define LOAD(at, order) atomic_load_explicit(at, memory_order_##order)
#define STORE(at, value, order) atomic_store_explicit(at, value, memory_order_##order)
#define BEFORE_UPDATE(operation) operation
#endif
#define EXCHANGE(at, value, order) \
  BEFORE_UPDATE(atomic_exchange_explicit(at, value, memory_order_##order))
#define FETCH(op, at, value, order) \
  BEFORE_UPDATE(atomic_fetch_##op##_explicit(at, value, memory_order_##order))
#define CAS(at, expected, value, order)                                                            \
  BEFORE_UPDATE(atomic_compare_exchange_strong_explicit(at, expected, value, memory_order_##order, \
                                                        memory_order_relaxed))
#define FENCE(order) atomic_thread_fence(memory_order_##order)

// Sets a flag that is mostly set already, without taking its cache line then.
#define RAISE(flag)                                       \
  do {                                                    \
    if (!LOAD(flag, seq_cst)) STORE(flag, true, seq_cst); \
  } while (false)

#define KIB ((uint64_t)1 << 10)
#define MIB ((uint64_t)1 << 20)
#define CACHE_LINE 64

static inline uint64_t min_of(uint64_t a, uint64_t b) { return a < b ? a : b; }
static inline uint64_t max_of(uint64_t a, uint64_t b) { return a > b ? a : b; }

// `to` is a power of two.
static inline uint64_t round_down(uint64_t value, uint64_t to) { return value & ~(to - 1); }
static inline uint64_t round_up(uint64_t value, uint64_t to) {
  return round_down(value + to - 1, to);
}

static inline bool is_alignment(uint64_t alignment, uint64_t most) {
  return alignment - 1 < most && (alignment & (alignment - 1)) == 0;
}

// These two need a set bit.
static inline unsigned lowest_bit(uint64_t bits) { return (unsigned)__builtin_ctzll(bits); }
static inline unsigned highest_bit(uint64_t bits) { return 63U ^ (unsigned)__builtin_clzll(bits); }
static inline unsigned count_bits(uint64_t bits) { return (unsigned)__builtin_popcountll(bits); }

static inline uint64_t bit_at(uint64_t index) { return (uint64_t)1 << (index % 64); }

// The part of the bit range [from, to) that falls in 64-bit word number `word`.
static inline uint64_t bits_in_word(uint64_t word, uint64_t from, uint64_t to) {
  uint64_t low = max_of(from, word * 64);
  uint64_t high = min_of(to, (word + 1) * 64);
  return low < high ? (UINT64_MAX >> (64 - (high - low))) << (low % 64) : 0;
}

// Included before every source of the scheduled build: each atomic operation may lose the CPU, and
// each store that is not sequentially consistent goes through its thread's store buffer.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// A place in the code. The end of a file's path is the same wherever it is built.
#define SITE                  \
  ((uint64_t)__LINE__ << 16 | \
   (uint64_t)(__FILE__[sizeof __FILE__ - 7] << 8 | __FILE__[sizeof __FILE__ - 5]))

uint64_t simulated_load(const void *at, size_t size, uint64_t site);
void simulated_store(void *at, size_t size, uint64_t value, bool fenced, uint64_t site);

// A locked instruction, a lock or a system call: it empties the running thread's store buffer.
void simulated_fence(uint64_t site);

#define PLAIN_TYPE(at) __typeof__((void)0, *(at))
#define LOAD(at, order) ((PLAIN_TYPE(at))simulated_load(at, sizeof(PLAIN_TYPE(at)), SITE))
#define STORE(at, value, order)                                                  \
  simulated_store(at, sizeof(PLAIN_TYPE(at)), (uint64_t)(PLAIN_TYPE(at))(value), \
                  memory_order_##order == memory_order_seq_cst, SITE)
#define BEFORE_UPDATE(operation) (simulated_fence(SITE), operation)

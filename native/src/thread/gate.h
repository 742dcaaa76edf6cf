// Keeps an owner's fast path and a trimmer apart, with all the cost on the trimmer's side; model:
// docs/models/Takeover.tla.
//
//   owner                       trimmer, holding the thread heap's lock
//     busy = 1                    key = shut
//     if key is the heap's:       membarrier
//       work                      if not busy: work
//     busy = 0                    key = the heap's
//
// membarrier stands in for the fence that the owner omits between its store and its load. Where
// the kernel refuses it, the gate opens only to an owner that pays for a real fence.
#pragma once

#include "base/os.h"

#define GATE_SHUT ((uint64_t)1 << 62 | 0xfffe)  // neither a handle nor a tarn_status

typedef struct gate {
  _Atomic uint64_t key;  // the heap's handle, or GATE_SHUT
  _Atomic bool busy;
  _Atomic uint64_t fenced_key;  // used in place of `key` where there is no membarrier
} gate;

// The owner's side; wait-free. Call gate_leave whatever these return.
ALWAYS_INLINE bool gate_enter(gate *gate, uint64_t handle) {
  STORE(&gate->busy, true, relaxed);
  atomic_signal_fence(memory_order_seq_cst);
  // Acquire: pairs with gate_open, after which the trimmer's changes are ours to see.
  return LOAD(&gate->key, acquire) == handle;
}

ALWAYS_INLINE bool gate_enter_fenced(gate *gate, uint64_t handle) {
  STORE(&gate->busy, true, seq_cst);
  return LOAD(&gate->fenced_key, seq_cst) == handle;
}

ALWAYS_INLINE void gate_leave(gate *gate) { STORE(&gate->busy, false, release); }

static inline void gate_open(gate *gate, uint64_t handle) {
  STORE(os_has_membarrier ? &gate->key : &gate->fenced_key, handle, release);
}

static inline void gate_shut(gate *gate) {
  STORE(&gate->key, GATE_SHUT, seq_cst);
  STORE(&gate->fenced_key, GATE_SHUT, seq_cst);
}

// One call serves any number of shut gates.
static inline void gates_fence(void) {
  if (os_has_membarrier) os_membarrier();
}

static inline bool gate_is_busy(gate *gate) { return LOAD(&gate->busy, seq_cst); }

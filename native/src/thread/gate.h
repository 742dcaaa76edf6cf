// Keeps a thread heap's owner and a trimmer apart, with all the cost on the trimmer's side; model:
// docs/models/Takeover.tla.
//
//   owner                             trimmer, holding the roster's lock
//     inside = this gate                key = shut
//     if key is the zone's id           membarrier
//        and the gate is ours: work     if the owner is not inside: take the thread heap
//     inside = none
//
// membarrier stands in for the fence that the owner omits between its store and its load. Where the
// kernel refuses it, a gate opens only to an owner that pays for a real fence.
//
// A thread is not told that it has lost its thread heap, which may be purged or another's by the
// time that it comes back. So until it is through the gate, it writes only its own `inside`.
#pragma once

#include "base/os.h"

#define GATE_SHUT ((uint64_t)1 << 62 | 0xfffe)  // neither an id nor a tarn_status

// The part of a thread's own state that trimmers read.
typedef struct presence {
  _Atomic(struct gate *) inside;
} presence;

// All zeros is shut too, since it has no owner.
typedef struct gate {
  _Atomic uint64_t key;  // the zone's id, or GATE_SHUT
  _Atomic(presence *) owner;
  _Atomic uint64_t fenced_key;  // used in place of `key` where there is no membarrier
} gate;

// What only the roster's lock holder needs to know of a gate.
typedef struct gate_notes {
  bool unfenced;  // the owner may have come through without a fence
  int owner_id;   // the kernel's
} gate_notes;

// The owner's side; wait-free. Call gate_leave whatever these return.
ALWAYS_INLINE bool gate_enter(gate *gate, presence *self, uint64_t id) {
  STORE(&self->inside, gate, release);  // may also leave another gate
  atomic_signal_fence(memory_order_seq_cst);
  // Acquire: a key that opened for another thread comes with that thread as the owner.
  return LOAD(&gate->key, acquire) == id && LOAD(&gate->owner, relaxed) == self;
}

ALWAYS_INLINE bool gate_enter_fenced(gate *gate, presence *self, uint64_t id) {
  STORE(&self->inside, gate, seq_cst);
  return LOAD(&gate->fenced_key, seq_cst) == id && LOAD(&gate->owner, relaxed) == self;
}

ALWAYS_INLINE void gate_leave(presence *self) { STORE(&self->inside, NULL, release); }

// The rest need the roster's lock, which a thread takes before it exits.

// Only a gate's own thread opens it, and is then inside.
static inline void gate_open(gate *gate, gate_notes *notes, presence *self, uint64_t id) {
  notes->unfenced = LOAD(&os_has_membarrier, relaxed);
  STORE(&self->inside, gate, relaxed);
  STORE(&gate->owner, self, relaxed);
  STORE(&gate->key, notes->unfenced ? id : GATE_SHUT, release);
  STORE(&gate->fenced_key, notes->unfenced ? GATE_SHUT : id, release);
}

static inline void gate_shut(gate *gate) {
  STORE(&gate->key, GATE_SHUT, seq_cst);
  STORE(&gate->fenced_key, GATE_SHUT, seq_cst);
}

// Whether gate_is_busy can be believed of a shut gate. `barrier` says that a membarrier has
// followed the shutting. Without one, an owner that the kernel has seen off its core has had the
// same.
static inline bool gate_is_sealed(gate *gate, gate_notes *notes, presence *self, bool barrier) {
  if (notes->unfenced &&
      (barrier || LOAD(&gate->owner, relaxed) == self || os_thread_is_blocked(notes->owner_id))) {
    notes->unfenced = false;
  }
  return !notes->unfenced;
}

static inline bool gate_is_busy(gate *gate) {
  return LOAD(&LOAD(&gate->owner, relaxed)->inside, seq_cst) == gate;
}

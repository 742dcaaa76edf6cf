// A heap's committed bytes. Memory is charged before it comes into use and refunded after it is
// purged, so what is resident never passes the limit.
//
//   committed = data pages + metadata <= limit
#pragma once

#include "base/base.h"

typedef struct budget {
  _Atomic uint64_t limit;  // it changes only while every other thread is held off
  _Atomic uint64_t committed;
  _Atomic uint64_t metadata;
  _Atomic uint64_t returned;
  _Atomic uint64_t purges;
} budget;

static inline uint64_t budget_limit(budget *budget) { return LOAD(&budget->limit, relaxed); }

static inline bool budget_has_room(budget *budget, uint64_t bytes, uint64_t ceiling) {
  return LOAD(&budget->committed, relaxed) + bytes <= min_of(ceiling, budget_limit(budget));
}

static inline bool budget_charge(budget *budget, uint64_t bytes, uint64_t ceiling) {
  uint64_t seen = LOAD(&budget->committed, relaxed);
  do {
    if (seen + bytes > min_of(ceiling, budget_limit(budget))) return false;
  } while (!CAS(&budget->committed, &seen, seen + bytes, relaxed));
  return true;
}

static inline void budget_refund(budget *budget, uint64_t bytes) {
  FETCH(sub, &budget->committed, bytes, relaxed);
}

static inline void budget_note_purge(budget *budget, uint64_t bytes) {
  FETCH(add, &budget->returned, bytes, relaxed);
  FETCH(add, &budget->purges, 1, relaxed);
}

// Metadata answers to the limit alone: a free needs some, and has no ceiling.
static inline bool budget_charge_metadata(budget *budget, uint64_t bytes) {
  if (!budget_charge(budget, bytes, UINT64_MAX)) return false;
  FETCH(add, &budget->metadata, bytes, relaxed);
  return true;
}

static inline void budget_refund_metadata(budget *budget, uint64_t bytes) {
  FETCH(sub, &budget->metadata, bytes, relaxed);
  budget_refund(budget, bytes);
}

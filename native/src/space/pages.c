#include "space/pages.h"

#define BITS_PER_UNIT (UNIT_SIZE / PAGE_BIT_SIZE)

// Page-aligned addresses, as a range of bits and the units that those lie in.
typedef struct span {
  uint64_t from;
  uint64_t to;
  uint64_t first_unit;
  uint64_t end_unit;
} span;

static span span_of(const region *region, uint64_t start, uint64_t end) {
  uint64_t from = (start - region->base) / PAGE_BIT_SIZE;
  uint64_t to = (end - region->base) / PAGE_BIT_SIZE;
  return (span){from, to, from / BITS_PER_UNIT, (to + BITS_PER_UNIT - 1) / BITS_PER_UNIT};
}

static span span_around(const region *region, uint64_t start, uint64_t end) {
  return span_of(region, round_down(start, os_page_size), round_up(end, os_page_size));
}

static uint16_t bits_in_unit(span span, uint64_t unit) {
  uint64_t first = unit * BITS_PER_UNIT;
  uint64_t low = max_of(span.from, first) - first;
  uint64_t high = min_of(span.to - first, BITS_PER_UNIT);
  return (uint16_t)((1U << high) - (1U << low));
}

static uint64_t missing_in(const region *region, span span) {
  uint64_t bits = 0;
  for (uint64_t unit = span.first_unit; unit < span.end_unit; unit++) {
    if (unit_pages(region, unit) == UINT16_MAX) continue;
    bits += count_bits(bits_in_unit(span, unit) & (uint16_t)~unit_pages(region, unit));
  }
  return bits * PAGE_BIT_SIZE;
}

uint64_t pages_missing(const region *region, uint64_t start, uint64_t end) {
  return missing_in(region, span_around(region, start, end));
}

// A part of a unit changes atomically, since a purge of its tail may run beside its chunk's holder.
static void set_bits(region *region, span span, bool committed) {
  for (uint64_t unit = span.first_unit; unit < span.end_unit; unit++) {
    uint16_t bits = bits_in_unit(span, unit);
    if (bits == UINT16_MAX) {
      STORE(&region->pages[unit], committed ? bits : 0, relaxed);
    } else if (committed) {
      FETCH(or, &region->pages[unit], bits, relaxed);
    } else {
      FETCH(and, &region->pages[unit], (uint16_t)~bits, relaxed);
    }
  }
}

bool pages_commit(budget *budget, region *region, uint64_t start, uint64_t end, uint64_t ceiling) {
  span span = span_around(region, start, end);
  uint64_t missing = missing_in(region, span);
  if (missing == 0) return true;
  if (!budget_charge(budget, missing, ceiling)) return false;
  set_bits(region, span, true);
  return true;
}

static void note_purge(sweep *sweep, uint64_t bytes) {
  budget_note_purge(sweep->budget, bytes);
  sweep->purged += bytes;
}

bool pages_purge(sweep *sweep, region *region, uint64_t start, uint64_t end) {
  start = round_up(start, os_page_size);
  end = round_down(end, os_page_size);
  if (start >= end) return true;
  span span = span_of(region, start, end);
  uint64_t committed = end - start - missing_in(region, span);
  if (committed == 0) return true;
  if (!os_purge((void *)start, end - start)) return false;
  set_bits(region, span, false);
  budget_refund(sweep->budget, committed);
  note_purge(sweep, committed);
  return true;
}

bool pages_purge_metadata(sweep *sweep, void *start, uint64_t size) {
  if (!os_purge(start, size)) return false;
  budget_refund_metadata(sweep->budget, size);
  note_purge(sweep, size);
  return true;
}

#include "space/pages.h"

#include <string.h>

#include "base/os.h"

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

bool pages_commit(budget *budget, region *region, uint64_t start, uint64_t end, uint64_t ceiling,
                  bool zero) {
  span span = span_around(region, start, end);
  uint64_t missing = missing_in(region, span);
  if (missing == 0 && !zero) return true;
  if (missing > 0 && !budget_charge(budget, missing, ceiling)) return false;
  for (uint64_t unit = span.first_unit; unit < span.end_unit; unit++) {
    if (zero && unit_pages(region, unit) != 0) {
      uint64_t address = region->base + (unit << UNIT_SHIFT);
      memset((void *)address, 0, min_of(UNIT_SIZE, end - address));
    }
    STORE(&region->pages[unit], unit_pages(region, unit) | bits_in_unit(span, unit), relaxed);
  }
  return true;
}

uint64_t pages_purge(budget *budget, region *region, uint64_t start, uint64_t end) {
  start = round_up(start, os_page_size);
  end = round_down(end, os_page_size);
  if (start >= end) return 0;
  span span = span_of(region, start, end);
  uint64_t committed = end - start - missing_in(region, span);
  if (committed == 0 || !os_purge((void *)start, end - start)) return 0;
  for (uint64_t unit = span.first_unit; unit < span.end_unit; unit++) {
    STORE(&region->pages[unit], unit_pages(region, unit) & (uint16_t)~bits_in_unit(span, unit),
          relaxed);
  }
  budget_refund(budget, committed);
  budget_note_purge(budget, committed);
  return committed;
}

uint64_t pages_purge_metadata(budget *budget, void *start, uint64_t size) {
  if (size == 0 || ((uintptr_t)start | size) % os_page_size != 0 || !os_purge(start, size)) {
    return 0;
  }
  budget_refund_metadata(budget, size);
  budget_note_purge(budget, size);
  return size;
}

#include "space/units.h"

#include "space/lookup.h"
#include "space/runs.h"

// So many runs that are long enough may be misaligned or lack headroom before a search settles for
// one that is sure to do.
#define MAX_MISFITS 8

static void unclaim_bits(region *region, uint64_t from, uint64_t to) {
  if (from >= to) return;
  for (uint64_t group = from / GROUP_UNITS; group * GROUP_UNITS < to; group++) {
    // Hands the units' pages, words and descriptor to the next claim, and precedes both hints.
    FETCH(and, &region->groups[group].claimed, ~bits_in_word(group, from, to), seq_cst);
    mark_unswept(region, group);
  }
  runs_note_release(region, from, to);
}

bool units_borrow(region *region, uint64_t from, uint64_t to) {
  for (uint64_t group = from / GROUP_UNITS; group * GROUP_UNITS < to; group++) {
    _Atomic uint64_t *claimed = &region->groups[group].claimed;
    uint64_t bits = bits_in_word(group, from, to);
    uint64_t seen = LOAD(claimed, relaxed);
    do {
      if ((seen & bits) != 0) {
        unclaim_bits(region, from, group * GROUP_UNITS);
        return false;
      }
    } while (!CAS(claimed, &seen, seen | bits, seq_cst));  // precedes the look at `described`
  }
  return true;
}

void units_give_back(region *region, uint64_t from, uint64_t to) {
  for (uint64_t index = from / GROUP_UNITS; index * GROUP_UNITS < to; index++) {
    unit_group *group = &region->groups[index];
    uint64_t bits = bits_in_word(index, from, to);
    uint64_t warm = 0;
    uint64_t end = min_of(to, (index + 1) * GROUP_UNITS);
    for (uint64_t unit = max_of(from, index * GROUP_UNITS); unit < end; unit++) {
      warm |= unit_pages(region, unit) != 0 ? bit_at(unit) : 0;
    }
    // Only the claimer of a unit changes its warm bit.
    uint64_t changed = (LOAD(&group->warm, relaxed) & bits) ^ warm;
    if (changed != 0) FETCH(xor, &group->warm, changed, relaxed);
    if ((LOAD(&group->idle, relaxed) & bits) != 0) FETCH(and, &group->idle, ~bits, relaxed);
  }
  unclaim_bits(region, from, to);
}

// Tries each start from `*unit` to the end of its group, and leaves `*unit` at the one that it
// claimed or at the next that is worth trying.
static bool claim_in_group(region *region, unit_request request, enum unit_kind kind,
                           uint64_t *unit) {
  uint64_t beyond = round_up(*unit + 1, GROUP_UNITS);
  while (*unit < beyond) {
    *unit = round_up(runs_scan(region, kind, true, *unit, beyond), request.alignment);
    if (*unit == beyond) break;
    uint64_t end = *unit + request.count;
    uint64_t room = end + request.headroom;
    uint64_t obstacle =
        room > region->unit_count ? region->unit_count : runs_scan(region, kind, false, *unit, end);
    if (obstacle == end && room <= region->unit_count)
      obstacle = runs_scan(region, UNCLAIMED, false, end, room);
    if (obstacle < room) {
      *unit = obstacle;
    } else if (units_borrow(region, *unit, end)) {
      return true;
    }
  }
  return false;
}

// First fit, which keeps the low units warm and lets the high ones go idle.
static bool claim_run(region *region, unit_request request, enum unit_kind kind, uint64_t *first) {
  uint64_t least = request.count + (kind == UNCLAIMED ? request.headroom : 0);
  uint64_t sure = request.count + request.headroom + request.alignment - 1;
  *first = 0;
  for (unsigned misfits = 0;;) {
    uint64_t group =
        runs_next(region, kind, *first / GROUP_UNITS, misfits < MAX_MISFITS ? least : sure);
    if (group == group_count(region)) return false;
    *first = max_of(*first, group * GROUP_UNITS);
    if (claim_in_group(region, request, kind, first)) return true;
    misfits += runs_refresh(region, kind, group) >= least;
  }
}

// Commits the pages of a claimed unit's descriptor. A purge clears a page's flag and then looks at
// the claims, so it sees ours or we see the flag cleared and wait for its lock.
static bool describe(budget *budget, region *region, uint64_t unit) {
  uint64_t last = ((unit + 1) * sizeof(chunk) - 1) >> lowest_bit(os_page_size);
  for (uint64_t page = unit * sizeof(chunk) >> lowest_bit(os_page_size); page <= last; page++) {
    if (likely(LOAD(&region->described[page], seq_cst))) continue;
    os_lock(&region->lock, RANK_LEAF);
    bool described =
        LOAD(&region->described[page], relaxed) || budget_charge_metadata(budget, os_page_size);
    STORE(&region->described[page], described, release);
    os_unlock(&region->lock, RANK_LEAF);
    if (!described) return false;
  }
  return true;
}

static int claim_in_any(space *space, unit_request request, enum unit_kind kind, chunk **claimed) {
  FOR_EACH_REGION(each, space) {
    uint64_t first = 0;
    if (!claim_run(each, request, kind, &first)) continue;
    int status = !region_open_up(each, first + request.count) ? TARN_MAP_FAILED
                 : !describe(space->budget, each, first)      ? TARN_OVER_CEILING
                                                              : TARN_OK;
    if (status != TARN_OK) {
      units_give_back(each, first, first + request.count);
      return status;
    }
    // Orders the previous incarnation's cleared words before our writes to its descriptor.
    FENCE(release);
    chunk *chunk = &each->chunks[first];
    chunk->region = each;
    chunk->link = (chunk_link)((each->base >> UNIT_SHIFT) + first);
    chunk->units = (uint32_t)request.count;
    *claimed = chunk;
    return TARN_OK;
  }
  return TARN_NO_ROOM;
}

chunk *units_claim_warm(space *space, unit_request request) {
  chunk *claimed = NULL;
  (void)claim_in_any(space, request, UNCLAIMED_WARM, &claimed);
  return claimed;
}

int units_claim(space *space, unit_request request, chunk **claimed) {
  for (;;) {
    uint64_t additions = LOAD(&space->additions, acquire);
    int status = claim_in_any(space, request, UNCLAIMED, claimed);
    if (status != TARN_NO_ROOM) return status;
    status = space_add_region(space, additions, (request.count + request.headroom) << UNIT_SHIFT);
    if (status != TARN_OK) return status;
  }
}

static uint64_t first_unit(const chunk *chunk) { return (uint64_t)(chunk - chunk->region->chunks); }
static uint64_t last_unit(const chunk *chunk) { return first_unit(chunk) + chunk->units - 1; }

void units_offer_tail(chunk *chunk) {
  region *region = chunk->region;
  uint64_t last = last_unit(chunk);
  if (chunk_end(chunk) <= unit_address(region, last)) return;  // it shrank, which purged the rest
  uint64_t used = round_up(chunk_end(chunk), os_page_size) - unit_address(region, last);
  if (unit_pages(region, last) >> (used / PAGE_BIT_SIZE) == 0) return;
  FETCH(or, &region->groups[last / GROUP_UNITS].tail, bit_at(last), seq_cst);
  mark_unswept(region, last / GROUP_UNITS);
}

// A purge clears the bit once it is done with the tail, and holds the lock until then.
void units_withdraw_tail(chunk *chunk) {
  uint64_t last = last_unit(chunk);
  _Atomic uint64_t *tail = &chunk->region->groups[last / GROUP_UNITS].tail;
  if ((LOAD(tail, acquire) & bit_at(last)) == 0) return;
  os_lock(&chunk->region->lock, RANK_LEAF);
  FETCH(and, tail, ~bit_at(last), relaxed);
  os_unlock(&chunk->region->lock, RANK_LEAF);
}

static void publish_words(chunk *chunk, uint64_t word, uint64_t from, uint64_t to) {
  _Atomic uint64_t *words = &chunk->region->words[first_unit(chunk)];
  for (uint64_t back = from; back < to; back++) {
    STORE(&words[back], word + back * BACK_OFFSET_ONE, release);  // pairs with lookup_chunk
  }
}

void units_publish(chunk *chunk) {
  uint32_t serial = 0;
  while (serial == 0) serial = FETCH(add, &chunk->region->serial, 1, relaxed);
  // Only the CAS winner gets here: a loser with another stride would overwrite its back offsets.
  publish_words(chunk, first_word(serial, chunk->size_class), 0, chunk->units);
  units_offer_tail(chunk);
}

bool units_extend(chunk *chunk, uint64_t count) {
  region *region = chunk->region;
  uint64_t first = first_unit(chunk);
  uint64_t had = chunk->units;
  if (count <= had) return true;
  if (first + count > region->unit_count || !region_open_up(region, first + count) ||
      !units_borrow(region, first + had, first + count)) {
    return false;
  }
  chunk->units = (uint32_t)count;
  publish_words(chunk, LOAD(&region->words[first], relaxed), had, count);
  return true;
}

void units_release(chunk *chunk, uint64_t keep) {
  units_withdraw_tail(chunk);
  region *region = chunk->region;
  uint64_t first = first_unit(chunk);
  uint64_t end = first + chunk->units;
  chunk->units = (uint32_t)keep;
  _Atomic uint64_t *words = region->words;
  for (uint64_t unit = first + keep; unit < end; unit++) STORE(&words[unit], 0, relaxed);
  units_give_back(region, first + keep, end);
}

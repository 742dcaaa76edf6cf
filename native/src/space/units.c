#include "space/units.h"

#include "space/lookup.h"
#include "space/pages.h"

#define GROUP_DESCRIPTOR_BYTES (GROUP_UNITS * sizeof(chunk))

enum unit_kind { UNCLAIMED, UNCLAIMED_WARM };

static uint64_t units_of_kind(unit_group *group, enum unit_kind kind) {
  uint64_t unclaimed = ~LOAD(&group->claimed, relaxed);
  return kind == UNCLAIMED_WARM ? unclaimed & LOAD(&group->warm, relaxed) : unclaimed;
}

// The first unit in [from, to) that is (or is not) of this kind, or `to`.
static uint64_t scan(region *region, enum unit_kind kind, bool is, uint64_t from, uint64_t to) {
  uint64_t ahead = UINT64_MAX << (from % GROUP_UNITS);
  for (uint64_t group = from / GROUP_UNITS; group * GROUP_UNITS < to; group++) {
    uint64_t bits = units_of_kind(&region->groups[group], kind);
    bits = (is ? bits : ~bits) & ahead;
    if (bits != 0) return min_of(group * GROUP_UNITS + lowest_bit(bits), to);
    ahead = UINT64_MAX;
  }
  return to;
}

static void unclaim_bits(region *region, uint64_t from, uint64_t to) {
  for (uint64_t group = from / GROUP_UNITS; group * GROUP_UNITS < to; group++) {
    // Release: hands the units' pages, words and descriptor to the next claim.
    FETCH(and, &region->groups[group].claimed, ~bits_in_word(group, from, to), release);
  }
}

// All of [from, to) or nothing.
static bool claim_bits(region *region, uint64_t from, uint64_t to) {
  for (uint64_t group = from / GROUP_UNITS; group * GROUP_UNITS < to; group++) {
    _Atomic uint64_t *claimed = &region->groups[group].claimed;
    uint64_t bits = bits_in_word(group, from, to);
    uint64_t seen = LOAD(claimed, relaxed);
    do {
      if ((seen & bits) != 0) {
        unclaim_bits(region, from, group * GROUP_UNITS);
        return false;
      }
    } while (!CAS(claimed, &seen, seen | bits, acquire));
  }
  FETCH(sub, &region->free_units, (int64_t)(to - from), relaxed);
  return true;
}

static void give_back(region *region, uint64_t from, uint64_t to) {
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
  FETCH(add, &region->free_units, (int64_t)(to - from), relaxed);
  unclaim_bits(region, from, to);
}

// First fit, which keeps the low units warm and lets the high ones go idle.
static bool claim_run(region *region, unit_request request, enum unit_kind kind, uint64_t *first) {
  uint64_t room = request.count + request.headroom;
  if (LOAD(&region->free_units, relaxed) < (int64_t)room) return false;
  for (uint64_t unit = 0;;) {
    unit = round_up(scan(region, kind, true, unit, region->unit_count), request.alignment);
    if (unit + room > region->unit_count) return false;
    uint64_t end = unit + request.count;
    uint64_t obstacle = scan(region, kind, false, unit, end);
    if (obstacle == end) obstacle = scan(region, UNCLAIMED, false, end, unit + room);
    if (obstacle < unit + room) {
      unit = obstacle;
    } else if (claim_bits(region, unit, end)) {
      *first = unit;
      return true;
    }
  }
}

static bool charge_descriptors(budget *budget, unit_group *group) {
  if (LOAD(&group->described, relaxed)) return true;
  if (!budget_charge_metadata(budget, GROUP_DESCRIPTOR_BYTES)) return false;
  if (EXCHANGE(&group->described, true, relaxed)) {
    budget_refund_metadata(budget, GROUP_DESCRIPTOR_BYTES);
  }
  return true;
}

// Searches from `*from` on, and leaves it at the end of the list if there is no room.
static int claim_from(space *space, _Atomic(region *) **from, unit_request request,
                      enum unit_kind kind, chunk **claimed) {
  for (region *each = NULL; (each = LOAD(*from, acquire)) != NULL; *from = &each->next) {
    uint64_t first = 0;
    if (!claim_run(each, request, kind, &first)) continue;
    if (!charge_descriptors(space->budget, &each->groups[first / GROUP_UNITS])) {
      give_back(each, first, first + request.count);
      return TARN_OVER_CEILING;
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

// Sizes are powers of two that keep pace with the heap, so regions stay few and a retired or
// outgrown one fits later requests. Short of address space, the bare need will do.
static region *take_region(space *space, uint64_t need) {
  uint64_t mapped = 0;
  for (region *each = LOAD(&space->regions, relaxed); each; each = LOAD(&each->next, relaxed)) {
    mapped += each->unit_count << UNIT_SHIFT;
  }
  uint64_t wanted = (uint64_t)2 << highest_bit(max_of(need, mapped / 8) - 1);
  region *taken = region_take(wanted, space->is_private);
  return taken != NULL ? taken : region_take(need, space->is_private);
}

// Does nothing if another thread has appended a region at `end` meanwhile.
static int append_region(space *space, _Atomic(region *) *end, uint64_t need) {
  int status = TARN_OK;
  os_lock(&space->lock, RANK_SPACE);
  if (LOAD(end, relaxed) == NULL) {
    region *taken = take_region(space, need);
    if (taken == NULL) {
      status = TARN_MAP_FAILED;
    } else if (budget_charge_metadata(space->budget, taken->table_bytes)) {
      STORE(end, taken, release);
    } else {
      region_retire(taken);
      status = TARN_OVER_CEILING;
    }
  }
  os_unlock(&space->lock, RANK_SPACE);
  return status;
}

chunk *units_claim_warm(space *space, unit_request request) {
  _Atomic(region *) *from = &space->regions;
  chunk *claimed = NULL;
  (void)claim_from(space, &from, request, UNCLAIMED_WARM, &claimed);
  return claimed;
}

int units_claim(space *space, unit_request request, chunk **claimed) {
  _Atomic(region *) *from = &space->regions;
  for (;;) {
    int status = claim_from(space, &from, request, UNCLAIMED, claimed);
    if (status != TARN_NO_ROOM) return status;
    status = append_region(space, from, (request.count + request.headroom) << UNIT_SHIFT);
    if (status != TARN_OK) return status;
  }
}

static uint64_t first_unit(const chunk *chunk) { return (uint64_t)(chunk - chunk->region->chunks); }

static void publish_words(chunk *chunk, uint64_t word, uint64_t from, uint64_t to) {
  _Atomic uint64_t *words = &chunk->region->words[first_unit(chunk)];
  for (uint64_t back = from; back < to; back++) {
    STORE(&words[back], word + back * BACK_OFFSET_ONE, release);  // pairs with lookup_chunk
  }
}

void units_publish(chunk *chunk) {
  uint32_t epoch = 0;
  while (epoch == 0) epoch = FETCH(add, &chunk->region->epoch, 1, relaxed);
  // Only the CAS winner gets here: a loser with another stride would overwrite its back offsets.
  publish_words(chunk, first_word(epoch, chunk->size_class), 0, chunk->units);
}

bool units_extend(chunk *chunk, uint64_t count) {
  region *region = chunk->region;
  uint64_t first = first_unit(chunk);
  uint64_t had = chunk->units;
  if (count <= had) return true;
  if (first + count > region->unit_count || !claim_bits(region, first + had, first + count)) {
    return false;
  }
  chunk->units = (uint32_t)count;
  publish_words(chunk, LOAD(&region->words[first], relaxed), had, count);
  return true;
}

void units_release(chunk *chunk, uint64_t keep) {
  region *region = chunk->region;
  uint64_t first = first_unit(chunk);
  uint64_t end = first + chunk->units;
  chunk->units = (uint32_t)keep;
  _Atomic uint64_t *words = region->words;
  for (uint64_t unit = first + keep; unit < end; unit++) STORE(&words[unit], 0, relaxed);
  give_back(region, first + keep, end);
}

// A purge claims its units like anyone else, or it could wipe a new owner's bytes.
static uint64_t purge_run(budget *budget, region *region, uint64_t from, uint64_t to) {
  if (!claim_bits(region, from, to)) return 0;
  uint64_t purged = pages_purge(budget, region, region->base + (from << UNIT_SHIFT),
                                region->base + (to << UNIT_SHIFT));
  unit_group *group = &region->groups[from / GROUP_UNITS];
  if (to - from == GROUP_UNITS && LOAD(&group->described, relaxed)) {
    uint64_t bytes = pages_purge_metadata(budget, &region->chunks[from], GROUP_DESCRIPTOR_BYTES);
    STORE(&group->described, bytes == 0, relaxed);
    purged += bytes;
  }
  give_back(region, from, to);
  return purged;
}

static uint64_t purge_group(budget *budget, region *region, uint64_t index, bool aged) {
  unit_group *group = &region->groups[index];
  uint64_t warm = units_of_kind(group, UNCLAIMED_WARM);
  uint64_t young = aged ? warm & ~LOAD(&group->idle, relaxed) : 0;
  uint64_t due = units_of_kind(group, UNCLAIMED) & ~young;
  if (due != UINT64_MAX || !LOAD(&group->described, relaxed)) due &= warm;
  if (young != 0) FETCH(or, &group->idle, young, relaxed);

  uint64_t purged = 0;
  while (due != 0) {
    uint64_t from = lowest_bit(due);
    uint64_t beyond = ~due & (UINT64_MAX << from);
    uint64_t to = beyond != 0 ? lowest_bit(beyond) : GROUP_UNITS;
    purged += purge_run(budget, region, index * GROUP_UNITS + from, index * GROUP_UNITS + to);
    due &= ~bits_in_word(0, from, to);
  }
  return purged;
}

uint64_t units_purge(space *space, bool aged, uint64_t max_bytes) {
  uint64_t purged = 0;
  for (region *each = LOAD(&space->regions, acquire); each; each = LOAD(&each->next, acquire)) {
    for (uint64_t group = 0; group < each->unit_count / GROUP_UNITS; group++) {
      if (purged >= max_bytes) return purged;
      purged += purge_group(space->budget, each, group, aged);
    }
  }
  return purged;
}

void space_retire(space *space) {
  region *each = EXCHANGE(&space->regions, NULL, relaxed);
  while (each != NULL) {
    region *next = LOAD(&each->next, relaxed);
    budget_refund_metadata(space->budget, each->table_bytes);
    region_retire(each);
    each = next;
  }
}

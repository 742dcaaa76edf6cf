#include "thread/roster.h"

static unsigned users_of(zone *zone, unsigned inbox) {
  return LOAD(&zone->inboxes[inbox].users, relaxed);
}

static unsigned least_used_inbox(zone *zone, unsigned favourite) {
  unsigned used = LOAD(&zone->inboxes_used, relaxed);
  if (favourite < used && users_of(zone, favourite) == 0) return favourite;
  unsigned best = 0;
  for (unsigned each = 1; each < INBOX_COUNT && users_of(zone, best) > 0; each++) {
    if (users_of(zone, each) < users_of(zone, best)) best = each;
  }
  if (best == used) {
    zone->inboxes[best].orphanage = &zone->orphanage;
    STORE(&zone->inboxes_used, used + 1, release);
  }
  return best;
}

void roster_add(thread_heap *local, unsigned favourite) {
  zone *zone = local->zone;
  unsigned inbox = least_used_inbox(zone, favourite);
  local->inbox = &zone->inboxes[inbox];
  local->stripe = inbox % CACHE_STRIPES;
  FETCH(add, &local->inbox->users, 1, relaxed);
  local->place = roster_length(zone->heap);
  STORE(&local->id, zone->id, release);
  STORE(&zone->heap->roster.members[local->place], local, release);
  STORE(&zone->heap->roster.length, local->place + 1, release);
}

// Every store between two of these is a release, so a reader that sees one sees the odd version.
static void advance(roster *roster) { count(&roster->version, 1); }

void roster_remove(thread_heap *local) {
  heap *heap = local->zone->heap;
  roster *roster = &heap->roster;
  thread_heap *last = roster_member(heap, roster_length(heap) - 1);
  advance(roster);
  counters_move(&local->counters, &roster->others[local->zone->id % ZONE_COUNT]);
  last->place = local->place;
  STORE(&roster->members[last->place], last, release);
  STORE(&roster->length, roster_length(heap) - 1, release);
  STORE(&local->id, 0, release);
  advance(roster);
  STORE(&local->gate.owner, NULL, relaxed);
  FETCH(sub, &local->inbox->users, 1, relaxed);
}

typedef struct tally {
  int64_t blocks[ZONE_COUNT];
  int64_t bytes[ZONE_COUNT];
} tally;

static int64_t both(const int64_t figures[ZONE_COUNT]) {
  return figures[USER_ZONE] + figures[PRIVATE_ZONE];
}

static void add_to(tally *sum, uint64_t zone, counters *counters, bool frees) {
  sum->blocks[zone] += (int64_t)LOAD(frees ? &counters->frees : &counters->allocations, acquire);
  sum->bytes[zone] +=
      (int64_t)LOAD(frees ? &counters->freed_bytes : &counters->allocated_bytes, acquire);
}

static tally sum_of(heap *heap, bool frees) {
  tally sum = {0};
  for (unsigned zone = 0; zone < ZONE_COUNT; zone++)
    add_to(&sum, zone, &heap->roster.others[zone], frees);
  for (unsigned place = 0; place < roster_length(heap); place++) {
    thread_heap *each = roster_member(heap, place);  // NULL if the heap has ended meanwhile
    if (each != NULL) add_to(&sum, LOAD(&each->id, acquire) % ZONE_COUNT, &each->counters, frees);
  }
  return sum;
}

// Frees are summed before the allocations and again after them. Each one in the first sum has its
// allocation counted, so that difference is never too low; the difference to the second is never
// too high. Returns how many frees lie between the two.
static int64_t read_once(heap *heap, tarn_stats *stats) {
  tally before = sum_of(heap, true);
  tally allocated = sum_of(heap, false);
  tally after = sum_of(heap, true);
  stats->allocations = allocated.blocks[USER_ZONE];
  stats->frees = before.blocks[USER_ZONE];
  stats->allocated_bytes = allocated.bytes[USER_ZONE];
  stats->live_bytes = allocated.bytes[USER_ZONE] - before.bytes[USER_ZONE];
  stats->private_blocks = allocated.blocks[PRIVATE_ZONE] - before.blocks[PRIVATE_ZONE];
  stats->private_bytes = allocated.bytes[PRIVATE_ZONE] - before.bytes[PRIVATE_ZONE];
  stats->all_frees = both(after.blocks);
  stats->all_allocated_bytes = both(allocated.bytes);
  stats->least_live_bytes =
      both(allocated.bytes) -
      (int64_t)min_of((uint64_t)both(after.bytes), (uint64_t)both(allocated.bytes));
  stats->least_live_blocks =
      both(allocated.blocks) -
      (int64_t)min_of((uint64_t)both(after.blocks), (uint64_t)both(allocated.blocks));
  stats->threads = roster_length(heap);
  stats->floor_bytes = LOAD(&heap->floor_bytes, acquire);
  stats->floor_live_bytes = LOAD(&heap->floor_live_bytes, acquire);
  stats->floor_live_blocks = LOAD(&heap->floor_live_blocks, acquire);
  stats->floor_frees = LOAD(&heap->floor_frees, acquire);
  return both(after.blocks) - both(before.blocks);
}

// A reader that was held up would take too much for live, so it tries again, a few times.
void roster_read(heap *heap, tarn_stats *stats) {
  enum { ATTEMPTS = 4, TOLERATED_FREES = 256 };
  for (unsigned attempts = 1, waits = 0;;) {
    uint64_t version = LOAD(&heap->roster.version, acquire);
    if (version % 2 != 0) {
      os_wait(waits++);
      continue;
    }
    bool close = read_once(heap, stats) <= TOLERATED_FREES;
    if (LOAD(&heap->roster.version, acquire) == version && (close || attempts++ == ATTEMPTS))
      return;
  }
}

void roster_note_floor(heap *heap) {
  tarn_stats stats;
  (void)read_once(heap, &stats);
  advance(&heap->roster);
  STORE(&heap->floor_bytes, (int64_t)LOAD(&heap->budget.committed, relaxed), release);
  STORE(&heap->floor_live_bytes, stats.least_live_bytes, release);
  STORE(&heap->floor_live_blocks, stats.least_live_blocks, release);
  STORE(&heap->floor_frees, stats.all_frees, release);
  advance(&heap->roster);
}

// Simulated threads are coroutines, each with its own copy of the allocator's thread-local state.
//
// A uniform choice of where to switch would spend itself on long scans. So each seed makes a few
// places in the code eventful: a thread that reaches one is passed over for a while, or stalls
// until the others can go no further, as if the OS had descheduled it in the middle of a protocol.
#include "scheduler.h"

#include <string.h>
#include <ucontext.h>

#include "../support.h"
#include "thread/threads.h"

enum { STACK_SIZE = 256 * 1024, MAX_STEPS = 2000000, EVENTS_PER_THREAD = 12 };

typedef struct simulated {
  ucontext_t context;
  thread_table *table;
  thread_heap *current;
  unsigned events;
  bool done;
  bool stalled;
  bool waiting;  // for a lock or a gate, since another thread last made progress
  bool must_not_wait;
} simulated;

static simulated threads[MAX_SIMULATED];
static _Alignas(16) char stacks[MAX_SIMULATED][STACK_SIZE];
static ucontext_t host;
static simulated *running;
static void (*thread_body)(unsigned);
static uint64_t random_state;
static uint64_t site_salt;
static uint64_t one_site_in;
static uint64_t steps;

static void give_way(void) {
  simulated *self = running;
  self->table = thread_heaps;
  self->current = current_thread_heap;
  CHECK(swapcontext(&self->context, &host) == 0);
}

static void note_progress(void) {
  for (unsigned index = 0; index < MAX_SIMULATED; index++) threads[index].waiting = false;
}

void schedule_point(const char *file, int line) {
  if (running == NULL) return;
  CHECK(++steps < MAX_STEPS);                  // or some thread spins for ever
  const char *name = file + strlen(file) - 6;  // the end of the path, which is the same anywhere
  uint64_t site = site_salt + (uint64_t)line * 65536 + (uint64_t)(name[0] * 256 + name[2]);
  if (running->events == EVENTS_PER_THREAD || next_random(&site) % one_site_in != 0) return;
  uint64_t choice = next_random(&random_state) % 8;
  if (choice < 4) return;
  running->events++;
  running->stalled = choice >= 6;
  note_progress();
  give_way();
}

void must_not_wait(bool on) {
  if (running != NULL) running->must_not_wait = on;
}

static void wait_for_others(void) {
  CHECK(running != NULL && !running->must_not_wait && ++steps < MAX_STEPS);
  running->waiting = true;
  give_way();
}

// The linker sends the allocator's calls here.
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
int __wrap_pthread_mutex_lock(pthread_mutex_t *mutex) {
  CHECK(running == NULL || !running->must_not_wait);
  schedule_point(__FILE__, __LINE__);
  while (pthread_mutex_trylock(mutex) != 0) wait_for_others();
  return 0;
}

int __wrap_sched_yield(void) {
  wait_for_others();
  return 0;
}

int __real_madvise(void *start, size_t size, int advice);
int __wrap_madvise(void *start, size_t size, int advice) {
  CHECK(running == NULL || !running->must_not_wait);
  schedule_point(__FILE__, __LINE__);
  return __real_madvise(start, size, advice);
}

// The simulation is sequentially consistent, and all its threads are one to the kernel.
long __wrap_syscall(long number, ...) { return (void)number, 0; }
int __wrap_pthread_setspecific(pthread_key_t key, const void *value) {
  return (void)key, (void)value, 0;
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

static void run_thread(void) {
  thread_body((unsigned)(running - threads));
  if (thread_heaps->length > 0) threads_on_exit(thread_heaps);
  running->done = true;
  note_progress();
}

// Prefers a thread that can run to a stalled one, and that to one that is waiting.
static simulated *choose(unsigned count) {
  simulated *best = NULL;
  unsigned best_rank = 3;
  uint64_t first = next_random(&random_state);
  for (unsigned offset = 0; offset < count; offset++) {
    simulated *each = &threads[(first % count + offset) % count];
    unsigned rank = each->waiting ? 2 : each->stalled;
    if (!each->done && rank < best_rank) {
      best = each;
      best_rank = rank;
    }
  }
  return best;
}

uint64_t simulate(uint64_t seed, unsigned count, void (*body)(unsigned)) {
  thread_table *own_table = thread_heaps;
  thread_heap *own_current = current_thread_heap;
  CHECK(own_table->length == 0);  // so that the simulated threads start with none
  thread_body = body;
  random_state = seed;
  site_salt = next_random(&random_state);
  one_site_in = (uint64_t)4 << next_random(&random_state) % 4;
  steps = 0;
  for (unsigned index = 0; index < count; index++) {
    simulated *each = &threads[index];
    *each = (simulated){.table = own_table, .current = own_current};
    CHECK(getcontext(&each->context) == 0);
    each->context.uc_stack = (stack_t){.ss_sp = stacks[index], .ss_size = STACK_SIZE};
    each->context.uc_link = &host;
    makecontext(&each->context, run_thread, 0);
  }
  uint64_t trace = 0;
  while ((running = choose(count)) != NULL) {
    trace = (trace + steps) * 31 + (uint64_t)(running - threads);
    running->stalled = false;
    thread_heaps = running->table;
    current_thread_heap = running->current;
    CHECK(swapcontext(&host, &running->context) == 0);
  }
  thread_heaps = own_table;
  current_thread_heap = own_current;
  return trace;
}

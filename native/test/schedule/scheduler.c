// Simulated threads are coroutines, each with its own copy of the allocator's thread-local state.
//
// A uniform choice of where to switch would spend itself on long scans. So each seed makes a few
// places in the code eventful: a thread that reaches one is passed over for a while, or stalls
// until the others can go no further, as if the OS had descheduled it in the middle of a protocol.
// Its latest stores may stay in its buffer all that while.
#include "scheduler.h"

#include <ucontext.h>

#include "../support.h"
#include "store_buffer.h"
#include "thread/threads.h"

enum { STACK_SIZE = 256 * 1024, MAX_STEPS = 2000000, EVENTS_PER_THREAD = 12 };

typedef struct simulated {
  ucontext_t context;
  thread_state state;
  store_buffer buffer;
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
bool membarrier_withdrawn;

static thread_state host_state = NEW_THREAD_STATE;
thread_state *simulated_state = &host_state;

static void give_way(void) { CHECK(swapcontext(&running->context, &host) == 0); }

static void drain_all(void) {
  for (unsigned index = 0; index < MAX_SIMULATED; index++)
    buffer_drain(&threads[index].buffer, BUFFERED_STORES);
}

static void note_progress(void) {
  for (unsigned index = 0; index < MAX_SIMULATED; index++) threads[index].waiting = false;
}

static void schedule_point(uint64_t site) {
  if (running == NULL) return;
  CHECK(++steps < MAX_STEPS);  // or some thread spins for ever
  site += site_salt;
  if (running->events == EVENTS_PER_THREAD || next_random(&site) % one_site_in != 0) return;
  uint64_t choice = next_random(&random_state) % 8;
  if (choice < 4) return;
  running->events++;
  running->stalled = choice >= 6;
  if (choice % 2 == 0)
    buffer_drain(&running->buffer, (unsigned)(next_random(&random_state) % (BUFFERED_STORES / 2)));
  note_progress();
  give_way();
}

uint64_t simulated_load(const void *at, size_t size, uint64_t site) {
  schedule_point(site);
  return buffer_load(running != NULL ? &running->buffer : NULL, at, size);
}

void simulated_fence(uint64_t site) {
  schedule_point(site);
  if (running != NULL) buffer_drain(&running->buffer, BUFFERED_STORES);
}

void simulated_store(void *at, size_t size, uint64_t value, bool fenced, uint64_t site) {
  if (fenced) {
    simulated_fence(site);
  } else {
    schedule_point(site);
  }
  buffer_store(running != NULL && !fenced ? &running->buffer : NULL, (store){at, size, value});
}

void must_not_wait(bool on) {
  if (running != NULL) running->must_not_wait = on;
}

static void wait_for_others(void) {
  CHECK(running != NULL && !running->must_not_wait && ++steps < MAX_STEPS);
  running->waiting = true;
  drain_all();  // no store stays in a buffer for ever
  give_way();
}

// The linker sends the allocator's calls here.
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
static void enter_kernel(uint64_t site) {
  CHECK(running == NULL || !running->must_not_wait);
  simulated_fence(site);
}

int __wrap_pthread_mutex_lock(pthread_mutex_t *mutex) {
  enter_kernel(SITE);
  while (pthread_mutex_trylock(mutex) != 0) wait_for_others();
  return 0;
}

int __real_pthread_mutex_unlock(pthread_mutex_t *mutex);
int __wrap_pthread_mutex_unlock(pthread_mutex_t *mutex) {
  enter_kernel(SITE);
  return __real_pthread_mutex_unlock(mutex);
}

void __wrap_os_wait(unsigned times) { (void)times, wait_for_others(); }

int __real_madvise(void *start, size_t size, int advice);
int __wrap_madvise(void *start, size_t size, int advice) {
  enter_kernel(SITE);
  return __real_madvise(start, size, advice);
}

// This is membarrier.
long __wrap_syscall(long number, ...) {
  (void)number;
  enter_kernel(SITE);
  if (membarrier_withdrawn) return -1;
  drain_all();
  return 0;
}

int __wrap_os_thread_id(void) { return (int)(running - threads); }

bool __wrap_os_thread_is_blocked(int thread_id) {
  enter_kernel(SITE);
  if (next_random(&random_state) % 4 != 0) return false;
  buffer_drain(&threads[thread_id].buffer, BUFFERED_STORES);
  return true;
}

int __wrap_pthread_setspecific(pthread_key_t key, const void *value) {
  return (void)key, (void)value, 0;
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

static void run_thread(void) {
  thread_body((unsigned)(running - threads));
  if (this_thread.table->length > 0) threads_on_exit(this_thread.table);
  buffer_drain(&running->buffer, BUFFERED_STORES);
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
  thread_body = body;
  random_state = seed;
  site_salt = next_random(&random_state);
  one_site_in = (uint64_t)4 << next_random(&random_state) % 4;
  steps = 0;
  for (unsigned index = 0; index < count; index++) {
    simulated *each = &threads[index];
    *each = (simulated){.state = NEW_THREAD_STATE};
    CHECK(getcontext(&each->context) == 0);
    each->context.uc_stack = (stack_t){.ss_sp = stacks[index], .ss_size = STACK_SIZE};
    each->context.uc_link = &host;
    makecontext(&each->context, run_thread, 0);
  }
  uint64_t trace = 0;
  while ((running = choose(count)) != NULL) {
    trace = (trace + steps) * 31 + (uint64_t)(running - threads);
    running->stalled = false;
    simulated_state = &running->state;
    CHECK(swapcontext(&host, &running->context) == 0);
  }
  simulated_state = &host_state;
  return trace;
}

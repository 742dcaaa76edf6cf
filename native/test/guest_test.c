// What the allocator costs the process around it, and how it fares when that process locks its
// memory or enters a sandbox. Each case runs in a new process.
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support.h"

enum { SKIPPED = 77, HEAPS = 200, THREADS = 50 };

static int64_t heaps[HEAPS];
static worker workers[THREADS];

static void use_heaps(unsigned count) {
  for (unsigned index = 0; index < count; index++) {
    release_marked(heaps[index], allocate_marked(heaps[index], 1000));
  }
}

static void threads_and_closed_heaps_leave_next_to_nothing(void) {
  for (unsigned index = 0; index < THREADS; index++) worker_run(&workers[index], use_heaps, 0);
  int64_t before = process_rss();
  for (unsigned index = 0; index < HEAPS; index++) heaps[index] = open_heap(NO_LIMIT);
  for (unsigned index = 0; index < THREADS; index++) worker_run(&workers[index], use_heaps, HEAPS);
  CHECK(process_rss() - before > KB(4) * HEAPS * THREADS);
  for (unsigned index = 0; index < HEAPS; index++) CHECK(tarn_heap_close(heaps[index]) == TARN_OK);
  CHECK(process_rss() - before < MB(2));
}

static void lock_memory(int flags) {
  // An ordinary user may lock too little for a region's address space.
  if (geteuid() != 0 || mlockall(flags) != 0) _exit(SKIPPED);
}

static void burst_goes_back(int64_t before) {
  int64_t large = allocate(heaps[0], MB(32));
  memset((void *)large, 1, MB(32));
  CHECK(release(heaps[0], large) == TARN_OK);
  // Kernels before 5.18 cannot purge locked pages, which then stay committed.
  (void)trim_now(heaps[0]);
  validate(heaps[0]);
  CHECK(process_rss() - before < stats_of(heaps[0]).committed_bytes + MB(3));
}

static void under_mlockall_a_small_heap_stays_small(void) {
  lock_memory(MCL_CURRENT | MCL_FUTURE);
  int64_t before = process_rss();
  heaps[0] = open_heap(MB(64));
  use_heaps(1);
  CHECK(process_rss() - before < MB(1));
  burst_goes_back(before);
}

static void a_later_mlockall_leaves_a_small_heap_small(void) {
  heaps[0] = open_heap(MB(64));
  use_heaps(1);
  int64_t before = process_rss();
  lock_memory(MCL_CURRENT);
  CHECK(process_rss() - before < MB(3));
  burst_goes_back(before);
}

static void forbid(unsigned call) {
  struct sock_filter rules[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };
  struct sock_fprog program = {sizeof rules / sizeof rules[0], rules};
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
      prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) != 0) {
    _exit(SKIPPED);
  }
}

static void without_membarrier_a_sleeping_thread_is_still_taken_over(void) {
  heaps[0] = open_heap(NO_LIMIT);
  worker_run(&workers[0], use_heaps, 1);
  forbid(SYS_membarrier);
  while (stats_of(heaps[0]).threads > 0) CHECK(trim_now(heaps[0]) >= 0);  // until it is asleep
  worker_run(&workers[0], use_heaps, 1);
  close_empty(heaps[0]);
}

static void with_no_barrier_at_all_a_thread_heap_waits_for_its_thread(void) {
  heaps[0] = open_heap(NO_LIMIT);
  worker_run(&workers[0], use_heaps, 1);
  worker_run(&workers[1], use_heaps, 1);
  forbid(SYS_membarrier);
  forbid(SYS_openat);
  CHECK(trim_now(heaps[0]) >= 0 && stats_of(heaps[0]).threads == 2);
  worker_run(&workers[0], use_heaps, 1);  // which opens its gate again, with a fence
  CHECK(trim_now(heaps[0]) >= 0 && stats_of(heaps[0]).threads == 1);
  CHECK(tarn_heap_close(heaps[0]) == TARN_OK && stats_of(heaps[0]).threads == 1);
  worker_exit(&workers[1]);
  CHECK(trim_now(heaps[0]) == TARN_CLOSED);
}

static void pin_and_reset(unsigned thread) {
  (void)thread;
  cpu_set_t all;
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET((size_t)sched_getcpu(), &one);
  CHECK(sched_getaffinity(0, sizeof all, &all) == 0 && sched_setaffinity(0, sizeof one, &one) == 0);
  CHECK(tarn_reset_affinity() && sched_getaffinity(0, sizeof one, &one) == 0 &&
        CPU_EQUAL(&one, &all));
}

static void a_thread_can_shed_the_affinity_that_it_was_born_with(void) {
  run_threads(1, pin_and_reset);
}

static bool skipped;

static void run_forked(const char *name, void (*test)(void)) {
  CHECK(puts(name) >= 0 && fflush(stdout) == 0);
  pid_t child = fork();
  CHECK(child >= 0);
  if (child == 0) {
    test();
    _exit(0);
  }
  int status = 0;
  CHECK(waitpid(child, &status, 0) == child && WIFEXITED(status));
  skipped |= WEXITSTATUS(status) == SKIPPED;
}

#define RUN_FORKED(test) run_forked(#test, test)

int main(void) {
  RUN_FORKED(threads_and_closed_heaps_leave_next_to_nothing);
  RUN_FORKED(under_mlockall_a_small_heap_stays_small);
  RUN_FORKED(a_later_mlockall_leaves_a_small_heap_small);
  RUN_FORKED(without_membarrier_a_sleeping_thread_is_still_taken_over);
  RUN_FORKED(with_no_barrier_at_all_a_thread_heap_waits_for_its_thread);
  RUN_FORKED(a_thread_can_shed_the_affinity_that_it_was_born_with);
  return skipped ? SKIPPED : 0;
}

#include "base/os.h"

#include <errno.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

// From linux/membarrier.h, which a bare C toolchain may lack.
enum { MEMBARRIER_EXPEDITED = 1 << 3, MEMBARRIER_REGISTER_EXPEDITED = 1 << 4 };

// ThreadSanitizer cannot see membarrier, so it checks the fenced mode.
#ifdef __SANITIZE_THREAD__
static const bool may_use_membarrier = false;
#else
static const bool may_use_membarrier = true;
#endif

uint64_t os_page_size;
bool os_has_membarrier;
static pthread_key_t exit_key;

bool os_init(void (*on_thread_exit)(void *)) {
  os_page_size = (uint64_t)sysconf(_SC_PAGESIZE);
  os_has_membarrier =
      may_use_membarrier && syscall(SYS_membarrier, MEMBARRIER_REGISTER_EXPEDITED, 0, 0) == 0;
  return pthread_key_create(&exit_key, on_thread_exit) == 0;
}

bool os_watch_thread(void *value) { return pthread_setspecific(exit_key, value) == 0; }

void *os_map(uint64_t size, uint64_t alignment) {
  size = round_up(size, os_page_size);
  uint64_t slack = alignment > os_page_size ? alignment : 0;
  char *mapped = mmap(NULL, size + slack, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapped == MAP_FAILED) return NULL;
  uint64_t lead = round_up((uintptr_t)mapped, alignment) - (uintptr_t)mapped;
  os_unmap(mapped, lead);
  os_unmap(mapped + lead + size, slack - lead);
  // A transparent huge page would make 2 MiB resident for one committed page, and the kernel would
  // fill purged pages in again. This fails only on kernels that have no such pages.
  (void)madvise(mapped + lead, size, MADV_NOHUGEPAGE);
  return mapped + lead;
}

void os_unmap(void *start, uint64_t size) {
  if (size > 0) (void)munmap(start, size);
}

// MADV_FREE would leave the pages in RSS until the machine runs short.
bool os_purge(void *start, uint64_t size) { return madvise(start, size, MADV_DONTNEED) == 0; }

void os_membarrier(void) {
  if (syscall(SYS_membarrier, MEMBARRIER_EXPEDITED, 0, 0) == 0) return;
  // A sandbox was entered after os_init. Outwait two timer ticks at the lowest rate instead: each
  // one interrupts every running thread, as membarrier would have.
  struct timespec left = {.tv_nsec = 20000000};
  while (nanosleep(&left, &left) != 0 && errno == EINTR) continue;
}

void os_yield(void) { (void)sched_yield(); }

#if defined(NDEBUG) || defined(TARN_SIMULATED_THREADS)
static void note_locks(enum lock_rank rank, int change) { (void)rank, (void)change; }
#else
static void note_locks(enum lock_rank rank, int change) {
  static _Thread_local int held[RANK_COUNT];
  if (change > 0) {
    for (int later = (int)rank + 1; later < RANK_COUNT; later++) assert(held[later] == 0);
    assert(held[rank] == 0 || (rank == RANK_THREAD_HEAP && held[RANK_HEAP] == 1));
  }
  held[rank] += change;
}
#endif

void os_mutex_init(os_mutex *mutex) { (void)pthread_mutex_init(mutex, NULL); }

void os_lock(os_mutex *mutex, enum lock_rank rank) {
  note_locks(rank, 1);
  (void)pthread_mutex_lock(mutex);
}

bool os_try_lock(os_mutex *mutex, enum lock_rank rank) {
  if (pthread_mutex_trylock(mutex) != 0) return false;
  note_locks(rank, 1);
  return true;
}

void os_unlock(os_mutex *mutex, enum lock_rank rank) {
  note_locks(rank, -1);
  (void)pthread_mutex_unlock(mutex);
}

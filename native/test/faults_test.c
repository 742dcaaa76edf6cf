// Makes each call into the OS fail, at each point of a workload in turn. The outcome must be a
// status or normal work. Every case runs in a new process, so that it starts from nothing.
#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support.h"

enum call { MMAP, MPROTECT, MADVISE, MEMBARRIER, MALLOC, SET_SPECIFIC, KEY_CREATE, CALL_KINDS };
enum { NEVER_REACHED = 77, BLOCKS = 12 };

static enum call failing;
static long failing_from;
static bool fails_for_good;
static _Atomic long calls;
static _Atomic bool armed;

static bool fails(enum call kind) {
  if (kind != failing || !LOAD(&armed, relaxed)) return false;
  long number = FETCH(add, &calls, 1, relaxed);
  errno = ENOMEM;
  return fails_for_good ? number >= failing_from : number == failing_from;
}

// The linker sends the allocator's calls here.
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
void *__real_mmap(void *at, size_t size, int protection, int flags, int file, off_t offset);
int __real_mprotect(void *start, size_t size, int protection);
void *__real_realloc(void *old, size_t size);
void *__real_aligned_alloc(size_t alignment, size_t size);
int __real_madvise(void *start, size_t size, int advice);
long __real_syscall(long number, ...);
void *__real_calloc(size_t count, size_t size);
int __real_pthread_setspecific(pthread_key_t key, const void *value);
int __real_pthread_key_create(pthread_key_t *key, void (*destructor)(void *));

void *__wrap_mmap(void *at, size_t size, int protection, int flags, int file, off_t offset) {
  return fails(MMAP) ? MAP_FAILED : __real_mmap(at, size, protection, flags, file, offset);
}
int __wrap_mprotect(void *start, size_t size, int protection) {
  return fails(MPROTECT) ? -1 : __real_mprotect(start, size, protection);
}
void *__wrap_realloc(void *old, size_t size) {
  return fails(MALLOC) ? NULL : __real_realloc(old, size);
}
void *__wrap_aligned_alloc(size_t alignment, size_t size) {
  return fails(MALLOC) ? NULL : __real_aligned_alloc(alignment, size);
}
int __wrap_madvise(void *start, size_t size, int advice) {
  return fails(MADVISE) ? -1 : __real_madvise(start, size, advice);
}
long __wrap_syscall(long number, int command) {
  return number == SYS_membarrier && fails(MEMBARRIER) ? -1 : __real_syscall(number, command, 0, 0);
}
void *__wrap_calloc(size_t count, size_t size) {
  return fails(MALLOC) ? NULL : __real_calloc(count, size);
}
int __wrap_pthread_setspecific(pthread_key_t key, const void *value) {
  return fails(SET_SPECIFIC) ? ENOMEM : __real_pthread_setspecific(key, value);
}
int __wrap_pthread_key_create(pthread_key_t *key, void (*destructor)(void *)) {
  return fails(KEY_CREATE) ? EAGAIN : __real_pthread_key_create(key, destructor);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

static int64_t heap;
static int64_t blocks[BLOCKS];

static void allocate_all(unsigned thread) {
  // The last needs a region of its own; where purges fail, clearing it would only take time.
  const int64_t sizes[] = {16, KB(20), KB(300), failing == MADVISE ? KB(400) : MB(70)};
  for (unsigned index = thread; index < BLOCKS; index++) {
    int64_t size = sizes[index % 4];
    int64_t flags = index < 8 ? TARN_ZEROED : TARN_ZEROED | TARN_GROWING;
    blocks[index] = tarn_allocate(heap, size, 1, flags, NO_LIMIT);
    CHECK(blocks[index] > 0 || blocks[index] == TARN_MAP_FAILED);
    if (blocks[index] < 0) continue;
    CHECK(((int64_t *)blocks[index])[1] == 0);
    mark(blocks[index], 16);
  }
}

// A free works whatever the OS refuses.
static void release_all(unsigned thread) {
  for (unsigned index = thread; index < BLOCKS; index++) {
    if (blocks[index] > 0) release_marked(heap, blocks[index]);
  }
}

static void validate_undisturbed(void) {
  STORE(&armed, false, relaxed);
  validate(heap);
  STORE(&armed, true, relaxed);
}

static void trim_all(unsigned thread) {
  (void)thread;
  CHECK(trim_now(heap) >= 0);
}

static void use_a_heap(void) {
  heap = tarn_heap_open(NO_LIMIT);
  CHECK(heap > 0 || heap == TARN_MAP_FAILED);
  if (heap < 0) return;
  allocate_all(0);
  run_threads(1, trim_all);
  run_threads(1, release_all);
  validate_undisturbed();
  CHECK(trim_now(heap) >= 0);
  run_threads(1, allocate_all);
  release_all(0);
  CHECK(trim_aged(heap) >= 0 && live_blocks(heap) == 0);
  validate_undisturbed();
  CHECK(tarn_heap_close(heap) == TARN_OK);
}

static int run_case(void) {
  pid_t child = fork();
  CHECK(child >= 0);
  if (child == 0) {
    STORE(&armed, true, relaxed);
    use_a_heap();
    use_a_heap();  // on the first one's regions
    _exit(LOAD(&calls, relaxed) > failing_from ? 0 : NEVER_REACHED);
  }
  int status = 0;
  CHECK(waitpid(child, &status, 0) == child);
  return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

int main(void) {
  for (unsigned mode = 0; mode < 2 * CALL_KINDS; mode++) {
    failing = (enum call)(mode / 2);
#ifdef __SANITIZE_THREAD__
    if (failing == MEMBARRIER) continue;  // this build never calls it
#endif
    fails_for_good = mode % 2 != 0;
    int result = 0;
    for (failing_from = 0; (result = run_case()) == 0; failing_from++) continue;
    printf("call %u, %s: stopped at %ld\n", failing, fails_for_good ? "for good" : "once",
           failing_from);
    CHECK(fflush(stdout) == 0 && result == NEVER_REACHED && failing_from > 0);
  }
}

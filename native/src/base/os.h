// Every call into the operating system.
#pragma once

#include <pthread.h>

#include "base/base.h"

extern uint64_t os_page_size;
extern bool os_has_membarrier;

// Call once, before anything else here. `on_thread_exit` gets what os_watch_thread was last given.
bool os_init(void (*on_thread_exit)(void *));
bool os_watch_thread(void *value);

// Returns zeroed address space that takes no memory until touched, or NULL.
void *os_map(uint64_t size, uint64_t alignment);
void os_unmap(void *start, uint64_t size);

// Gives whole pages back; they stay readable and writable. Fails on locked memory.
bool os_purge(void *start, uint64_t size);

// Runs a full memory barrier on every running thread of the process.
void os_membarrier(void);
void os_yield(void);

// The lock order: a thread takes locks in rising rank. Several of one rank (thread heaps) are
// held only under their heap's lock. Debug builds assert it.
enum lock_rank { RANK_HEAP, RANK_THREAD_HEAP, RANK_SPACE, RANK_LEAF, RANK_COUNT };

typedef pthread_mutex_t os_mutex;
#define OS_MUTEX_INIT PTHREAD_MUTEX_INITIALIZER

void os_mutex_init(os_mutex *mutex);
void os_lock(os_mutex *mutex, enum lock_rank rank);
bool os_try_lock(os_mutex *mutex, enum lock_rank rank);
void os_unlock(os_mutex *mutex, enum lock_rank rank);

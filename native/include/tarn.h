// Tarn's native heap. This is the one public header, and the only input of jextract.
//
// Any thread may call any function. Heaps, sizes and addresses are plain integers, and a negative
// result is a tarn_status. A call that fails changes nothing.
#ifndef TARN_H
#define TARN_H

#include <stdint.h>

enum tarn_status {
  TARN_OK = 0,
  TARN_RETRY = -1,          // a try function needs the slow path: call its plain twin
  TARN_CLOSED = -2,         // the heap is closed, or never was open
  TARN_BAD_SIZE = -3,       // negative, or above TARN_MAX_SIZE
  TARN_BAD_ALIGNMENT = -4,  // not a power of two up to TARN_MAX_ALIGNMENT
  TARN_OVER_CEILING = -5,   // committed bytes would pass the given ceiling or the heap's limit
  TARN_MAP_FAILED = -6,     // the OS refused address space
  TARN_FOREIGN = -7,        // in no chunk of any heap
  TARN_OTHER_HEAP = -8,     // in a chunk of another heap
  TARN_INTERIOR = -9,       // in a chunk of this heap, but not the start of a block
  TARN_NOT_LIVE = -10,      // the start of a block that is already free
  TARN_NO_ROOM = -11,       // the block cannot grow where it is
  TARN_TOO_MANY_HEAPS = -12,
};

enum tarn_flags {
  TARN_ZEROED = 1,   // the block reads as zeros; pages fresh from the OS are left untouched
  TARN_GROWING = 2,  // place the block where tarn_extend is likely to succeed
};

enum tarn_trim_mode {
  // One tick of a clock: purges what has stayed free since the previous tick. Skips busy threads.
  TARN_TRIM_AGED = 0,
  // Makes all free memory reusable by any thread and size, and purges it up to the given bytes.
  TARN_TRIM_NOW = 1,
};

#define TARN_MAX_SIZE (1LL << 40)
#define TARN_MAX_ALIGNMENT (1LL << 21)
#define TARN_MAX_HEAPS 16384

// Larger blocks take whole units of their own.
#define TARN_MAX_SMALL_SIZE (264LL * 1024)

// Above this size, a TARN_GROWING block takes whole units too.
#define TARN_MIN_GROWING_SIZE (32LL * 1024)

// The most that a wait-free function clears or searches, which bounds how long a safepoint waits.
#define TARN_MAX_ZEROED (32LL * 1024)

// Counts are exact at rest. While threads run, no difference of them is negative.
typedef struct tarn_stats {
  int64_t allocations;
  int64_t frees;
  int64_t allocated_bytes;  // in whole blocks, as is freed_bytes
  int64_t freed_bytes;
  int64_t committed_bytes;  // pages made available and not since purged, metadata included
  int64_t metadata_bytes;
  int64_t returned_bytes;  // all that was ever purged
  int64_t purges;          // system calls that did so
  int64_t remote_frees;    // blocks sent back to a chunk that another thread had last
  int64_t orphans;         // chunks on the orphan chain now
  int64_t adoptions;       // chunks taken from the orphan chain
  int64_t takeovers;       // thread heaps emptied by a trim
  int64_t threads;         // living ones that have used it, or a closed heap that it replaced
} tarn_stats;

// A chunk, or a run of units in no chunk.
typedef struct tarn_extent {
  int64_t region;  // the address of its region
  int64_t address;
  int64_t size;
  int64_t committed_bytes;
  int64_t block_size;  // 0 if in no chunk
  int64_t blocks;
  int64_t live_blocks;
} tarn_extent;

// Returns the handle of a new heap whose committed bytes never pass `limit`.
int64_t tarn_heap_open(int64_t limit);

// Returns a second heap for the caller's own metadata. It commits under the limit of `handle`, and
// both report the same committed, metadata and returned bytes. Its address ranges never serve any
// heap but another such, so no stale write to a user's block can reach them.
int64_t tarn_heap_open_private(int64_t handle);

// Refuses all later allocations. Live blocks stay valid and can be freed; the heap's memory goes
// back to the OS with the last of them, and only then do the other functions answer TARN_CLOSED.
int64_t tarn_heap_close(int64_t handle);

// Takes no lock.
int64_t tarn_heap_stats(int64_t handle, tarn_stats *stats);

// Describes every region by rising address, while other threads go on allocating. Returns the
// number of extents, of which it writes the first `capacity`.
int64_t tarn_heap_map(int64_t handle, tarn_extent *extents, int64_t capacity);

// Walks a heap on which no thread is allocating or freeing. Returns the text of the first invariant
// that does not hold, or NULL.
const char *tarn_heap_validate(int64_t handle);

// Returns the bytes given back to the OS. It stops purging once they reach `max_bytes`.
int64_t tarn_heap_trim(int64_t handle, int32_t mode, int64_t max_bytes);

// These are wait-free: no lock, system call, allocation or unbounded loop. The try functions
// answer TARN_RETRY for everything that they do not do, errors included.
int64_t tarn_try_allocate(int64_t handle, int64_t size);
int64_t tarn_try_allocate_aligned(int64_t handle, int64_t size, int64_t alignment);
int64_t tarn_try_allocate_zeroed(int64_t handle, int64_t size, int64_t alignment);
int64_t tarn_try_free(int64_t handle, int64_t address);
int64_t tarn_block_size(int64_t handle, int64_t address);

// These are wait-free too, and unchecked, for up to TARN_MAX_ZEROED bytes. tarn_find returns the
// address of the first byte that equals the low byte of `value`, or 0.
void tarn_zero(int64_t address, int64_t length);
int64_t tarn_find(int64_t address, int64_t length, int64_t value);

// tarn_free, and tarn_allocate with alignment 1 and no flags, start with the fast path themselves.

// Returns the address of a block of at least `size` bytes, aligned to 16 bytes or more. It commits
// pages only while the heap stays within `ceiling` bytes, so the caller decides when a heap grows.
int64_t tarn_allocate(int64_t handle, int64_t size, int64_t alignment, int32_t flags,
                      int64_t ceiling);

// Never fails for a live block of this heap.
int64_t tarn_free(int64_t handle, int64_t address);

// Grows a live block in place to at least `size` bytes.
int64_t tarn_extend(int64_t handle, int64_t address, int64_t size, int64_t ceiling);

#endif

// The link library. A JVM gives each class loader a copy of a library of its own, but a process can
// afford few copies of the allocator: each would keep its regions, a thread key and static TLS for
// good. So a class loader loads a copy of this one, which names the allocator as its dependency,
// and the dynamic linker gives every copy the one allocator that it has loaded already.
#include <jni.h>
#include <stdatomic.h>
#include <stddef.h>

#include "tarn.h"

enum { ZONE_IDS = 2 * TARN_MAX_HEAPS };

// By the low bits of the id, which no two open zones share.
static _Atomic int64_t opened[ZONE_IDS];
static int64_t max_direct_memory;

int64_t tarn_close_at_unload(int64_t id) {
  if (id > 0) opened[id % ZONE_IDS] = id;
  return id;
}

int64_t tarn_max_direct_memory(void) { return max_direct_memory; }

// java.base has no public call for the limit on direct memory, and JNI may make this one.
JNIEXPORT jint JNI_OnLoad(JavaVM *vm, void *reserved) {
  (void)reserved;
  JNIEnv *env = NULL;
  if ((*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_1_8) != JNI_OK) return JNI_ERR;
  jclass type = (*env)->FindClass(env, "jdk/internal/misc/VM");
  jmethodID method = type ? (*env)->GetStaticMethodID(env, type, "maxDirectMemory", "()J") : NULL;
  if (method != NULL) max_direct_memory = (*env)->CallStaticLongMethod(env, type, method);
  (*env)->ExceptionClear(env);
  // The first heap waits about 10 ms for the kernel, and now Java has other work for that time.
  (void)tarn_heap_close(tarn_heap_open(0));
  return JNI_VERSION_1_8;
}

// The class loader is gone, so nothing can allocate from its heaps. Live blocks stay, as ever.
JNIEXPORT void JNI_OnUnload(JavaVM *vm, void *reserved) {
  (void)vm, (void)reserved;
  for (int index = 0; index < ZONE_IDS; index++) {
    if (opened[index] != 0) (void)tarn_heap_close(opened[index]);
  }
}

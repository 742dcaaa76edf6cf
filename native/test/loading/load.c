// Loads the release library at run time, as the JVM does, and uses it on a thread that then exits.
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

#include "../../include/tarn.h"

static void *library;

#define CALL(name, ...) ((__typeof__(name) *)dlsym(library, #name))(__VA_ARGS__)

static void *use_heap(void *works) {
  int64_t heap = CALL(tarn_heap_open, INT64_MAX);
  int64_t address = CALL(tarn_allocate, heap, 100, 1, 0, INT64_MAX);
  *(int *)works = address > 0 && CALL(tarn_try_free, heap, address) == 0 &&
                  CALL(tarn_try_allocate, heap, 100) == address;
  (void)dlclose(library);  // the exit hook must survive this
  return NULL;
}

int main(int argc, char **argv) {
  library = dlopen(argv[argc - 1], RTLD_NOW);
  if (library == NULL) {
    puts(dlerror());  // NOLINT(concurrency-mt-unsafe): there is one thread
    return 1;
  }
  pthread_t thread = 0;
  int works = 0;
  return pthread_create(&thread, NULL, use_heap, &works) || pthread_join(thread, NULL) || !works;
}

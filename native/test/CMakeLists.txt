# The debug build: assertions and the lock order check.
add_library(tarn_debug STATIC EXCLUDE_FROM_ALL ${sources} support.c)
target_include_directories(tarn_debug PUBLIC ../include ../src)
target_compile_options(tarn_debug PUBLIC -O1 -UNDEBUG)
target_link_libraries(tarn_debug PUBLIC Threads::Threads)
if(TARN_SANITIZE)
  # -Wno-tsan: gcc warns that ThreadSanitizer ignores the seqlock's fences.
  target_compile_options(tarn_debug PUBLIC -fsanitize=${TARN_SANITIZE} -fno-sanitize-recover=all
    -Wno-tsan)
  target_link_options(tarn_debug PUBLIC -fsanitize=${TARN_SANITIZE})
endif()

set(tests blocks_test trim_test reclaim_test race_test)
if(NOT CMAKE_CROSSCOMPILING)
  list(APPEND tests faults_test)
  if(NOT TARN_SANITIZE)
    list(APPEND tests guest_test)
  endif()
endif()
foreach(name ${tests})
  add_executable(${name} ${name}.c)
  target_link_libraries(${name} PRIVATE tarn_debug)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 300 SKIP_RETURN_CODE 77)
endforeach()

add_executable(load loading/load.c)
target_link_libraries(load PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
add_test(NAME load COMMAND load $<TARGET_FILE:tarn>)
set_tests_properties(load PROPERTIES TIMEOUT 60)

# The rest needs the GNU linker's --wrap.
if(CMAKE_CROSSCOMPILING)
  return()
endif()

# Sends the allocator's calls of these functions to the test's __wrap_ ones.
function(intercept target)
  list(TRANSFORM ARGN PREPEND "-Wl,--wrap=")
  target_link_options(${target} PRIVATE ${ARGN})
endfunction()

intercept(faults_test mmap mprotect madvise syscall calloc realloc aligned_alloc pthread_setspecific pthread_key_create)

# The scheduled build. Its coroutines are one thread to the sanitizers and to the lock order check.
if(TARN_GLIBC AND NOT TARN_SANITIZE)
  add_executable(explore ${sources} support.c schedule/scheduler.c schedule/store_buffer.c
    schedule/explore.c)
  target_include_directories(explore PRIVATE ../include ../src)
  target_compile_definitions(explore PRIVATE TARN_SIMULATED_THREADS)
  target_compile_options(explore PRIVATE -O2 -fno-strict-aliasing -UNDEBUG
    -include ${CMAKE_CURRENT_SOURCE_DIR}/schedule/hook.h)
  target_link_libraries(explore PRIVATE Threads::Threads)
  intercept(explore pthread_mutex_lock pthread_mutex_unlock pthread_setspecific madvise syscall
    os_wait os_thread_id os_thread_is_blocked)
  add_test(NAME explore COMMAND explore)
  set_tests_properties(explore PROPERTIES TIMEOUT 300)
endif()

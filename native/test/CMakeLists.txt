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

set(tests blocks_test trim_test race_test)
if(NOT CMAKE_CROSSCOMPILING)
  list(APPEND tests faults_test)
endif()
foreach(name ${tests})
  add_executable(${name} ${name}.c)
  target_link_libraries(${name} PRIVATE tarn_debug)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 300)
endforeach()

add_executable(load loading/load.c)
target_link_libraries(load PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
add_test(NAME load COMMAND load $<TARGET_FILE:tarn>)

# The rest needs the GNU linker's --wrap.
if(CMAKE_CROSSCOMPILING)
  return()
endif()

# Sends the allocator's calls of these functions to the test's __wrap_ ones.
function(intercept target)
  list(TRANSFORM ARGN PREPEND "-Wl,--wrap=")
  target_link_options(${target} PRIVATE ${ARGN})
endfunction()

intercept(faults_test mmap madvise syscall calloc pthread_setspecific pthread_key_create)

# The scheduled build. Its coroutines are one thread to the sanitizers and to the lock order check.
if(TARN_GLIBC AND NOT TARN_SANITIZE)
  add_executable(explore ${sources} support.c schedule/scheduler.c schedule/explore.c)
  target_include_directories(explore PRIVATE ../include ../src)
  target_compile_definitions(explore PRIVATE TARN_SIMULATED_THREADS)
  target_compile_options(explore PRIVATE -O2 -UNDEBUG
    -include ${CMAKE_CURRENT_SOURCE_DIR}/schedule/hook.h)
  target_link_libraries(explore PRIVATE Threads::Threads)
  intercept(explore pthread_mutex_lock sched_yield madvise syscall pthread_setspecific)
  add_test(NAME explore COMMAND explore)
endif()

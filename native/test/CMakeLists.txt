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

file(GLOB tests CONFIGURE_DEPENDS *_test.c)
foreach(source ${tests})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE tarn_debug)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 300)
endforeach()

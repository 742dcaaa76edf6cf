cmake_minimum_required(VERSION 3.20)
project(tarn C)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

set(TARN_SANITIZE "" CACHE STRING "What to pass to -fsanitize in the debug build, such as thread")
option(TARN_WERROR "Treat warnings as errors" OFF)

add_compile_definitions(_GNU_SOURCE)
add_compile_options(-g -Wall -Wextra -Wconversion $<$<BOOL:${TARN_WERROR}>:-Werror>)
find_package(Threads REQUIRED)

include(CheckSymbolExists)
check_symbol_exists(__GLIBC__ features.h TARN_GLIBC)
set(platform linux-${CMAKE_SYSTEM_PROCESSOR})
if(NOT TARN_GLIBC)
  string(APPEND platform -musl)
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS native/src/*.c)

# The library that goes into the jar.
add_library(tarn SHARED ${sources})
target_include_directories(tarn PUBLIC native/include PRIVATE native/src)
target_compile_definitions(tarn PRIVATE NDEBUG)
target_compile_options(tarn PRIVATE -O2 -flto -fno-semantic-interposition)
set_target_properties(tarn PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/${platform})
target_link_libraries(tarn PRIVATE Threads::Threads)
# nodelete: threads run our exit hook after a class loader is gone. now: no lazy binding, which
# takes a lock.
target_link_options(tarn PRIVATE -O2 -flto -Wl,-z,nodelete -Wl,-z,now
  -Wl,--version-script=${PROJECT_SOURCE_DIR}/native/exports.map)

add_executable(blocks_bench EXCLUDE_FROM_ALL bench/native/blocks.c)
target_compile_options(blocks_bench PRIVATE -O2 -fno-plt)
target_link_libraries(blocks_bench PRIVATE tarn m Threads::Threads ${CMAKE_DL_LIBS})

enable_testing()
add_subdirectory(native/test)

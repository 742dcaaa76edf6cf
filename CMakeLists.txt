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

# Class loaders with the same native code share one copy, which the dynamic linker knows by its name.
# So the name changes with the code.
file(GLOB_RECURSE code CONFIGURE_DEPENDS native/src/* native/include/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${code})
foreach(file ${code})
  file(SHA256 ${file} digest)
  string(SHA256 version "${version}${digest}")
endforeach()
string(SUBSTRING ${version} 0 16 version)

# The allocator.
add_library(tarn SHARED ${sources})
target_include_directories(tarn PUBLIC native/include PRIVATE native/src)
target_compile_definitions(tarn PRIVATE NDEBUG)
target_compile_options(tarn PRIVATE -O2 -flto -fno-semantic-interposition)
set_target_properties(tarn PROPERTIES OUTPUT_NAME tarn-${version})
target_link_libraries(tarn PRIVATE Threads::Threads)
# nodelete: threads run our exit hook after a class loader is gone. now: no lazy binding, which
# takes a lock.
target_link_options(tarn PRIVATE -O2 -flto -Wl,-z,nodelete -Wl,-z,now
  -Wl,--version-script=${PROJECT_SOURCE_DIR}/native/exports.map)

# The library that a class loader loads. Any JDK's jni.h will do; Maven passes its own as JDK.
execute_process(COMMAND ${PROJECT_SOURCE_DIR}/scripts/find-jdk OUTPUT_VARIABLE found_jdk
  OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_path(TARN_JNI jni.h HINTS ${JDK}/include ${found_jdk}/include NO_CMAKE_FIND_ROOT_PATH REQUIRED)
add_library(link MODULE native/link/link.c)
target_include_directories(link SYSTEM PRIVATE ${TARN_JNI} ${TARN_JNI}/linux)
target_compile_options(link PRIVATE -O2)
target_link_libraries(link PRIVATE tarn)
set_target_properties(link PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN)

# What goes into the jar.
set(packaged ${PROJECT_BINARY_DIR}/lib/${platform})
file(WRITE ${packaged}/soname libtarn-${version}.so)
add_custom_target(packaged ALL
  COMMAND ${CMAKE_COMMAND} -E copy_if_different $<TARGET_FILE:tarn> ${packaged}/libtarn.so
  COMMAND ${CMAKE_COMMAND} -E copy_if_different $<TARGET_FILE:link> ${packaged}/liblink.so)
add_dependencies(packaged link)

add_executable(blocks_bench EXCLUDE_FROM_ALL bench/native/blocks.c)
target_compile_options(blocks_bench PRIVATE -O2 -fno-plt)
target_link_libraries(blocks_bench PRIVATE tarn m Threads::Threads ${CMAKE_DL_LIBS})

enable_testing()
add_subdirectory(native/test)

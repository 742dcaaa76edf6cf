# Keeps the committed jextract bindings in step with the header.
#
#   cmake -P native/cmake/bindings.cmake                     fails if they have drifted apart
#   cmake -DREGENERATE=ON -P native/cmake/bindings.cmake     runs the jextract on PATH
#
# bindings.sha256 records the header's declarations and the generated files as jextract last saw
# and wrote them, so the check needs no jextract and also catches an edit by hand.
cmake_minimum_required(VERSION 3.20)
get_filename_component(root "${CMAKE_CURRENT_LIST_DIR}/../.." ABSOLUTE)
set(sources "${root}/java/core/src/main/java")
set(bindings "${sources}/dev/tarn/internal/ffi/bindings")
set(stamp "${root}/java/core/bindings.sha256")

file(READ "${root}/native/include/tarn.h" header)
string(REGEX REPLACE "//[^\n]*" "" header "${header}")
string(REGEX REPLACE "[ \t\r\n]+" " " header "${header}")

if(REGENERATE)
  find_program(JEXTRACT jextract REQUIRED)
  # Our own names only, none from stdint.h.
  set(names --include-struct tarn_stats --include-struct tarn_extent)
  string(REGEX MATCHALL "tarn_[a-z_]+\\(" functions "${header}")
  foreach(name ${functions})
    string(REPLACE "(" "" name "${name}")
    list(APPEND names --include-function ${name})
  endforeach()
  string(REGEX MATCHALL "TARN_[A-Z_]+" constants "${header}")
  foreach(name ${constants})
    list(APPEND names --include-constant ${name})
  endforeach()
  file(REMOVE_RECURSE "${bindings}")
  # Without -l, which would let the library be unloaded.
  execute_process(COMMAND "${JEXTRACT}" --output "${sources}" -t dev.tarn.internal.ffi.bindings ${names} tarn.h
    WORKING_DIRECTORY "${root}/native/include" COMMAND_ERROR_IS_FATAL ANY)
endif()

string(SHA256 digest "${header}")
set(actual "${digest}  declarations of tarn.h\n")
file(GLOB generated RELATIVE "${bindings}" "${bindings}/*.java")
foreach(name ${generated})
  file(SHA256 "${bindings}/${name}" digest)
  string(APPEND actual "${digest}  ${name}\n")
endforeach()

if(REGENERATE)
  file(WRITE "${stamp}" "${actual}")
endif()
file(READ "${stamp}" recorded)
if(NOT actual STREQUAL recorded)
  message(FATAL_ERROR "native/include/tarn.h and the generated bindings have drifted apart. With "
    "jextract on PATH, run: cmake -DREGENERATE=ON -P native/cmake/bindings.cmake")
endif()

# Reading the standard headers and instantiating their templates is most of the work of compiling a file. So the
# files of one folder are compiled together, and their private names must differ. CMake's own unity builds cannot
# give each group its flags, and write absolute paths, which keeps checkouts from sharing ccache's objects.

# remat_compile(PATH... [NATIVE LEVEL] [WASM LEVEL] [INLINE] [NO_CATCH] [NO_PRECOMPILED_HEADER])
# One row of folders.cmake.
#   NATIVE, WASM           The level of optimisation in a release. Without one, the build type's level stands.
#   INLINE                 In WebAssembly, where a call costs more than natively, even long functions are inlined.
#   NO_CATCH               In WebAssembly, exceptions pass through this code without running its destructors, which
#                          would be a tenth of the download. A `catch` in it is then a compile error. Use it only
#                          where an exception ends the worker or the command, as nothing frees the memory.
#   NO_PRECOMPILED_HEADER  For a file that is optimised while its target's header is not, or the reverse.
function(remat_compile)
  cmake_parse_arguments(row "INLINE;NO_CATCH;NO_PRECOMPILED_HEADER" "NATIVE;WASM" "" ${ARGN})
  set(traits ${row_NATIVE})
  if(EMSCRIPTEN)
    set(traits ${row_WASM})
    if(row_INLINE)
      list(APPEND traits inline)
    endif()
    # A project that includes this one may carry on after an exception.
    if(row_NO_CATCH AND remat_IS_TOP_LEVEL)
      list(APPEND traits no-catch)
    endif()
  elseif(row_NO_PRECOMPILED_HEADER)
    list(APPEND traits no-pch)
  endif()
  foreach(path IN LISTS row_UNPARSED_ARGUMENTS)
    if(remat_IS_TOP_LEVEL AND NOT EXISTS ${remat_SOURCE_DIR}/${path})
      message(FATAL_ERROR "tools/folders.cmake has a row for ${path}, which has moved or is gone")
    endif()
    set_property(GLOBAL PROPERTY remat_row.${path} "${traits}")
    set_property(GLOBAL APPEND PROPERTY remat_paths ${path})
  endforeach()
endfunction()

include(${CMAKE_CURRENT_LIST_DIR}/folders.cmake)

# Sets `row` to the traits in the path's row.
function(remat_find_row path)
  get_property(paths GLOBAL PROPERTY remat_paths)
  while(path AND NOT path IN_LIST paths)
    cmake_path(GET path PARENT_PATH path)
  endwhile()
  get_property(traits GLOBAL PROPERTY remat_row.${path})
  set(row "${traits}" PARENT_SCOPE)
endfunction()

# remat_add_unit(TARGET NAME ROW SOURCES): compiles the sources as one file.
function(remat_add_unit target name row sources)
  set(file ${CMAKE_BINARY_DIR}/unity/${name}.cpp)
  set(text "")
  set(options)
  foreach(trait IN LISTS row)
    if(trait STREQUAL "-O0")
      list(APPEND options -O0)
    elseif(trait MATCHES "^-O")
      list(APPEND options $<$<CONFIG:Release>:${trait}>)
    elseif(trait STREQUAL "inline")
      # Unrolling the inlined loops would add bytes and gain nothing.
      list(APPEND options -mllvm -inline-threshold=1500 -fno-unroll-loops -fno-vectorize -fno-slp-vectorize)
    elseif(trait STREQUAL "no-catch")
      list(APPEND options -fignore-exceptions -Werror=deprecated-pragma)
      set(text "#include \"tools/no_catch.hpp\"\n")
    elseif(trait STREQUAL "no-pch")
      set_source_files_properties(${file} TARGET_DIRECTORY ${target} PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
    endif()
  endforeach()
  foreach(source IN LISTS sources)
    string(APPEND text "#include \"${source}\"  // NOLINT(bugprone-suspicious-include)\n")
  endforeach()
  file(CONFIGURE OUTPUT ${file} CONTENT "${text}")
  target_sources(${target} PRIVATE ${file})
  set_source_files_properties(${file} TARGET_DIRECTORY ${target} PROPERTIES COMPILE_OPTIONS "${options}")
endfunction()

# remat_add_sources(TARGET SOURCE...)
function(remat_add_sources target)
  set(units)
  foreach(source IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${remat_SOURCE_DIR})
    cmake_path(GET source PARENT_PATH folder)
    remat_find_row(${source})
    string(JOIN "." unit ${target} ${folder} ${row})
    string(REPLACE "/" "-" unit ${unit})
    list(APPEND units ${unit})
    list(APPEND ${unit}.sources ${source})
    set(${unit}.row ${row})
  endforeach()
  list(REMOVE_DUPLICATES units)
  foreach(unit IN LISTS units)
    remat_add_unit(${target} ${unit} "${${unit}.row}" "${${unit}.sources}")
  endforeach()
  target_include_directories(${target} PRIVATE ${remat_SOURCE_DIR})
endfunction()

# remat_precompile(TARGET [REUSE_FROM TARGET | HEADER...]): the standard headers in common use, and those named.
# Only for GCC: Clang's precompiled headers serve one level of optimisation, and ccache cannot share them.
function(remat_precompile target)
  if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    return()
  elseif(REUSE_FROM IN_LIST ARGN)
    target_precompile_headers(${target} ${ARGN})
  else()
    target_precompile_headers(${target} PRIVATE <algorithm> <array> <atomic> <cmath> <functional> <map> <memory>
      <numeric> <optional> <queue> <ranges> <set> <span> <stdexcept> <string> <vector> ${ARGN})
  endif()
endfunction()

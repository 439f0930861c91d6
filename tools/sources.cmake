# Reading the standard headers and instantiating their templates is most of the work of compiling a file. So the
# files of one folder are compiled together, and their private names must differ. CMake's own unity builds cannot
# give each group its flags, and write absolute paths, which keeps checkouts from sharing ccache's objects.

# Sets `group` and `level` from the first row that matches a path. Searches get speed; the rest gets a short build
# and, in WebAssembly, a small download. "-" leaves the build type's level.
function(remat_find_level path)
  set(hot
    allocate/exact allocate/layers allocate/trail graph/graph
    partition/cutter partition/stage_costs partition/refiner plan/memory_counter plan/replay
    search/evaluate search/instance search/max_flow search/chain/greedy search/chain/interval_dp
    search/lanes/annealer search/lanes/dataflow search/lanes/dispatcher search/lanes/incremental_schedule
    search/mincut/backward_plan search/mincut/priced_pass search/order/untangle
    search/proof/a_star search/proof/knapsack text/read/challenge text/read/fields text/read/numbers)
  list(JOIN hot "|" hot)
  set(rows
    # group  native  WebAssembly  pattern
    cli11    -O0     -O0   "^core/cli/dispatch" # Optimising CLI11 takes a minute and saves microseconds.
    code     -O1     -Oz   "^core/search/series/"
    loops    -       -O2   "^core/search/anneal/(annealer|moves|penalty|schedule)[.]cpp"
    loops    -       -Os   "^core/(${hot})[.]cpp"
    passes   -O2     -Oz   "^core/(allocate|challenge|graph|hierarchy|job|partition|plan|search)/"
    code     -O1     -Oz   "^(core|wasm)/"
    oracle   -O2     -     "^tests/core/.*/exhaustive[.]cpp"
    tests    -O0     -     "^tests/(core|fuzz)/" # Optimising assertion macros takes longer than running them.
    code     -       -     ".")
  set(pattern "^$")
  while(NOT path MATCHES "${pattern}")
    list(POP_FRONT rows group native wasm pattern)
  endwhile()
  set(level ${native} PARENT_SCOPE)
  if(EMSCRIPTEN)
    set(level ${wasm} PARENT_SCOPE)
    # Cleaning up after exceptions would be a tenth of the download, and a worker ends at its first failure. So
    # only code that catches one, or throws one that is caught, unwinds.
    set(unwinds "^core/(cli|graph|job|text/(buffers|link|onnx|plan|read))/|^core/text/[^/]*$"
      "^wasm/(host/|onnx/|bridge/workspace|bindings/link)")
    list(JOIN unwinds "|" unwinds)
    if(remat_IS_TOP_LEVEL AND NOT path MATCHES "${unwinds}")
      string(APPEND group .lean)
    endif()
  endif()
  set(group ${group} PARENT_SCOPE)
endfunction()

# remat_add_sources(TARGET SOURCE...)
function(remat_add_sources target)
  set(units)
  foreach(source IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${remat_SOURCE_DIR})
    cmake_path(GET source PARENT_PATH folder)
    remat_find_level(${source})
    string(REPLACE "/" "-" unit "${target}.${folder}.${group}")
    list(APPEND units ${unit})
    set(${unit}.level ${level})
    string(APPEND ${unit}.text "#include \"${source}\"  // NOLINT(bugprone-suspicious-include)\n")
  endforeach()
  list(REMOVE_DUPLICATES units)
  foreach(unit IN LISTS units)
    set(file ${CMAKE_BINARY_DIR}/unity/${unit}.cpp)
    file(CONFIGURE OUTPUT ${file} CONTENT "${${unit}.text}")
    target_sources(${target} PRIVATE ${file})
    set(level ${${unit}.level})
    if(level STREQUAL "-O0")
      set_source_files_properties(${file} TARGET_DIRECTORY ${target} PROPERTIES COMPILE_OPTIONS -O0)
    elseif(NOT level STREQUAL "-")
      set_source_files_properties(${file} TARGET_DIRECTORY ${target} PROPERTIES
        COMPILE_OPTIONS $<$<CONFIG:Release>:${level}>)
    endif()
    if(unit MATCHES "[.]lean$")
      set_property(SOURCE ${file} TARGET_DIRECTORY ${target} APPEND PROPERTY COMPILE_OPTIONS -fignore-exceptions)
    endif()
    # A header precompiled with optimisation does not serve a file without, nor the reverse.
    if(unit MATCHES "[.](cli11|oracle)$")
      set_source_files_properties(${file} TARGET_DIRECTORY ${target} PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
    endif()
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

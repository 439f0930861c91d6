cmake_minimum_required(VERSION 3.21)
project(remat VERSION 0.1.0 LANGUAGES CXX)

option(REMAT_BUILD_TESTS "Build the tests and benchmarks" OFF)
option(REMAT_INSTALL "Add rules to install the libraries and the command" ${PROJECT_IS_TOP_LEVEL})
option(REMAT_BUILD_FUZZERS "Build the tests' fuzz targets with libFuzzer and sanitizers (needs Clang)" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

if(MSVC)
  message(FATAL_ERROR "remat needs GCC 12, Clang 16 or newer: its search uses their vector types, which MSVC lacks")
endif()

include(tools/sources.cmake)

# remat_configure_target(TARGET SOURCE...): settings shared by this project's targets, without leaking into a consumer's.
function(remat_configure_target target)
  remat_add_sources(${target} ${ARGN})
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PRIVATE ${remat_SOURCE_DIR}/core)
  # A fused multiply-add rounds differently, and plans must be the same on every machine.
  target_compile_options(${target} PRIVATE -ffp-contract=off -Wall -Wextra -Wno-missing-field-initializers)
  # GCC takes every included file for a header, and warns of its private types.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  if(NOT EMSCRIPTEN)
    # The libraries can go into a shared one, and programs share their precompiled header. Without interposition,
    # that costs no inlining.
    target_compile_options(${target} PRIVATE -fPIC $<$<CXX_COMPILER_ID:GNU>:-fno-semantic-interposition>)
  endif()
endfunction()

if(EMSCRIPTEN)
  # With atomics, the same objects link both with threads, for the command, and without, for the page.
  add_compile_options(-msimd128 -fwasm-exceptions -matomics -mbulk-memory -mnontrapping-fptoint)
  add_link_options(-msimd128 -fwasm-exceptions)
  if(PROJECT_IS_TOP_LEVEL)
    # Nothing asks for a type at run time, and the types' names would be in the download.
    add_compile_options(-fno-rtti)
    add_compile_definitions(EMSCRIPTEN_HAS_UNBOUND_TYPE_NAMES=0)
    add_link_options(-fno-rtti)
  endif()
endif()

if(REMAT_BUILD_FUZZERS)
  add_compile_options(-fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

add_subdirectory(core)
if(EMSCRIPTEN AND PROJECT_IS_TOP_LEVEL)
  add_subdirectory(wasm)
endif()
if(REMAT_INSTALL)
  include(tools/install.cmake)
endif()
if(REMAT_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

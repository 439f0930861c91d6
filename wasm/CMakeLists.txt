# Three programs over one build of the libraries: the module that workers load, the ONNX reader that they load
# when it is needed, and the command for Node. build.mjs bundles each with its JavaScript.

set(link_options
  -lembind -sMODULARIZE -sEXPORT_ES6 -sWASM_BIGINT -sDYNAMIC_EXECUTION=0
  -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=4GB -sSTACK_SIZE=1MB
  # Browsers optimise a function between its calls, so one that has swallowed all its callees stays slow.
  # Like functions side by side compress better.
  -sBINARYEN_EXTRA_PASSES=--one-caller-inline-max-function-size=40,--reorder-functions-by-name)

file(GLOB module_sources CONFIGURE_DEPENDS bridge/*.cpp bindings/*.cpp)
add_executable(remat_module)
remat_configure_target(remat_module ${module_sources} host/compression.cpp host/numbers.cpp)
target_include_directories(remat_module PRIVATE .)
target_link_libraries(remat_module PRIVATE remat::text)
# The code for "worker" touches nothing that Node lacks, as src/worker/main.ts instantiates the module.
target_link_options(remat_module PRIVATE ${link_options} -Os --no-entry -sENVIRONMENT=worker -sFILESYSTEM=0
  -sINCOMING_MODULE_JS_API=instantiateWasm,locateFile -Wl,--wrap=strtod -sMALLOC=emmalloc)
set_target_properties(remat_module PROPERTIES OUTPUT_NAME module SUFFIX .mjs)
# These make the download smaller, and Emscripten's own last passes would undo the final two.
execute_process(COMMAND ${EMSCRIPTEN_ROOT_PATH}/em-config BINARYEN_ROOT
  OUTPUT_VARIABLE binaryen OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
add_custom_command(TARGET remat_module POST_BUILD COMMAND ${binaryen}/bin/wasm-opt module.wasm -o module.wasm
  --enable-bulk-memory --enable-exception-handling --enable-nontrapping-float-to-int --enable-simd --enable-threads
  --one-caller-inline-max-function-size=40 --merge-similar-functions -Oz --coalesce-locals-learning --reorder-locals
  --generate-stack-ir --optimize-stack-ir)

add_executable(remat_onnx)
remat_configure_target(remat_onnx onnx/import.cpp)
target_link_libraries(remat_onnx PRIVATE remat::text)
target_link_options(remat_onnx PRIVATE -Os --no-entry -sSTANDALONE_WASM -sALLOW_MEMORY_GROWTH -sSTACK_SIZE=1MB)
set_target_properties(remat_onnx PROPERTIES OUTPUT_NAME onnx SUFFIX .wasm)
add_dependencies(remat_module remat_onnx)

if(TARGET remat_cli)
  remat_add_sources(remat_cli host/compression.cpp host/interrupt.cpp)
  # main runs on a thread of its own, which leaves Node's free to serve files and signals.
  target_link_options(remat_cli PRIVATE ${link_options} -sENVIRONMENT=node,worker -sNODERAWFS -sEXIT_RUNTIME
    -pthread -sPROXY_TO_PTHREAD -sDEFAULT_PTHREAD_STACK_SIZE=1MB -Wno-pthreads-mem-growth
    -sEXPORTED_RUNTIME_METHODS=FS -Wl,--wrap=signal)
  set_target_properties(remat_cli PROPERTIES SUFFIX .mjs)
endif()

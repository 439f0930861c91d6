# Builds the Python package without a network, for a Python that has no build tools.
# shellcheck shell=bash disable=SC2154

stage=$PWD/build/offline

# stage_modules FOLDER MODULE...: copies modules of `python`, with their metadata and licences.
stage_modules() {
  local folder=$stage.part/$1 library
  library=$("$python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
  mkdir -p "$folder"
  (
    cd "$library" && shopt -s nullglob
    for module in "${@:2}"; do printf '%s\n' "$module" "$module"-*.dist-info; done | tar -c --exclude __pycache__ -T - -f -
  ) | tar -x -C "$folder" -f -
}

# The copies keep their times, so that staging again compiles nothing again.
stage_offline() {
  local package title programs header pattern prefix
  need_python
  need_embed
  need nlohmann_json protozero zlib
  rm -rf "$stage.part"
  stage_modules builder nanobind scikit_build_core packaging pathspec
  stage_modules pytest pytest _pytest py.py pluggy iniconfig pygments packaging
  stage_modules psutil psutil
  cp -Rp build/toolchain/{nlohmann_json,protozero} "$stage.part"
  locate zlib
  mkdir "$stage.part/zlib"
  cp -p "$prefix"/include/{zlib,zconf}.h "$stage.part/zlib"
  [[ $embed == none ]] || cp -p "$embed" "$stage.part/remat-plan.js"
  rm -rf "$stage"
  mv "$stage.part" "$stage"
}

# build_from_stage SUFFIX: build_package, with nothing but the machine's compiler, CMake and zlib.
build_from_stage() {
  local embed=$stage/remat-plan.js zlib
  [[ -f $embed ]] || embed=none
  # Nearly every Linux has the library itself, even without its development package.
  zlib=$("${CXX:-c++}" -print-file-name=libz.so.1)
  [[ -f $zlib ]] || fail "Install zlib: the compiler finds no libz.so.1."
  PYTHONPATH=$stage/builder build_package "$1" "-Dnanobind_DIR=$stage/builder/nanobind/cmake" \
    "-Dnlohmann_json_DIR=$stage/nlohmann_json/share/cmake/nlohmann_json" "-DPROTOZERO_INCLUDE_DIR=$stage/protozero" \
    "-DZLIB_INCLUDE_DIR=$stage/zlib" "-DZLIB_LIBRARY=$zlib"
}

has_module() { "$python" -c "import importlib.util, sys; sys.exit(not importlib.util.find_spec('$1'))"; }

# run_cuda [BENCHMARK_ARG...]
run_cuda() {
  local module status=0
  [[ -d $stage ]] || fail "build/offline is missing. Run ./run stage on a machine with a network, and copy that folder here."
  python=${REMAT_PYTHON:-python3}
  "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' && has_module torch ||
    fail "$python is not Python 3.11 or newer with PyTorch. Set REMAT_PYTHON to one that is."
  need_compiler
  suitable cmake && { suitable ninja || suitable make; } || fail "Install CMake 3.21 or newer, and Ninja or Make."
  announce "build from the stage"
  # Copied files bear another machine's times, so the installed package may be stale and look new.
  rm -rf build/python-cuda-site
  build_from_stage -cuda
  for module in pytest psutil; do has_module "$module" || site+=:$stage/$module; done
  in_python -c 'import remat, torch
if not torch.cuda.is_available():
    raise SystemExit(f"The package is built, but PyTorch {torch.__version__} finds no CUDA device.")
print(f"PyTorch {torch.__version__} on {torch.cuda.get_device_name()}")' || exit 2
  # Time on such a machine is scarce, so a failed test does not cost the benchmark.
  announce "CUDA tests"
  test_marked cuda || status=$?
  announce benchmark
  PYTHONUNBUFFERED=1 in_python python/scripts/bench.py --device cuda "$@"
  ((status == 0)) || fail "The CUDA tests failed; see above the benchmark."
}

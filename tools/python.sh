# The parts of ./run for the Python package. Only they fetch its environments, which have PyTorch and are large.
# shellcheck shell=bash disable=SC2154

# Each of these has a lean environment, python/environment-VERSION.yml.
other_torches=(2.10 2.14)

# need_python [TORCH]: sets `python` to the interpreter of the main environment, or of that version's.
need_python() {
  local environment
  # shellcheck disable=SC2046
  need_environment "${REMAT_PYTHON_ENV:-$cache}/python${1:+-$1}" "install the package with pip" \
    $(packages_in "python/environment${1:+-$1}.yml")
  python=$environment/bin/python
}

# An environment serves every checkout, so the package is installed in the folders of `site` instead.
in_python() { PYTHONPATH=$site${PYTHONPATH:+:$PYTHONPATH} "$python" "$@"; }

# unchanged_since FILE SOURCE...
unchanged_since() {
  [[ -e $1 && -z $(find "${@:2}" \( -name node_modules -o -name __pycache__ \) -prune \
    -o -type f -newer "$1" -print -quit) ]]
}

# Sets `embed` to the page's script.
need_embed() {
  embed=${REMAT_EMBED:-$PWD/build/site/remat-plan.js}
  [[ ${REMAT_EMBED:-} ]] || unchanged_since "$embed" core wasm web || once build_site
}

# build_package SUFFIX [CMAKE_OPTION...]: builds a wheel for `python` with `embed`, and unpacks it in `site`.
# The build folder lies as deep as the native one, so ccache has the core's objects for both.
build_package() {
  local dir=build/python$1 wheels=build/wheel$1 options=("${@:2}") recipe
  local sources=(core python tools CMakeLists.txt pyproject.toml)
  site=$PWD/$dir-site
  recipe="$PWD $("$python" -c 'import sys; print(sys.executable, sys.version)') $embed ${*:2}"
  if [[ ! -f $dir/configured || $(<"$dir/configured") != "$recipe" ]]; then
    rm -rf "$dir" "$site"
    mkdir -p "$dir"
  fi
  [[ $embed == none ]] || sources+=("$embed")
  unchanged_since "$site/built" "${sources[@]}" && return
  echo "$recipe" >"$dir/configured"
  # Not every Python has pip, so its back end is called directly.
  local build='import sys, scikit_build_core.build as backend
backend.build_wheel(sys.argv[1], dict(setting.split("=", 1) for setting in sys.argv[2:]))'
  rm -rf "$wheels" "$site"
  if ! REMAT_EMBED=$embed CMAKE_BUILD_PARALLEL_LEVEL=$jobs "$python" -c "$build" "$wheels" "build-dir=$dir" \
    "${options[@]/#-D/cmake.define.}" >"$dir/log" 2>&1; then
    cat "$dir/log" >&2
    fail "The package did not build for $python."
  fi
  "$python" -m zipfile --extract "$wheels"/*.whl "$site"
  # This bears the time at which the build began, so that an edit made meanwhile counts.
  touch -r "$dir/configured" "$site/built"
}

build_python() {
  need_python
  need_embed
  need cmake ninja c++ nlohmann_json protozero zlib
  build_package "" -DCMAKE_EXPORT_COMPILE_COMMANDS=ON "${cmake_options[@]}"
}

# use_torch [TORCH]: sets `python` and `site` for the main environment, or for that version's.
use_torch() {
  local file=python/environment${1:+-$1}.yml
  [[ -f $file ]] || fail "REMAT_TORCH is one of ${other_torches[*]}, not $1."
  if [[ $(packages_in "$file" python) == "$(packages_in python/environment.yml python)" ]]; then
    once build_python
    need_python "$@"
    site=$PWD/build/python-site
  else
    once stage_offline
    need cmake ninja c++
    need_python "$@"
    build_from_stage "-$1"
  fi
}

# test_marked MARKER: collects only the files that use it, since others import what a lean Python lacks.
test_marked() {
  local files
  files=$(grep -lw "mark[.]$1" tests/python/test_*.py) || fail "No test is marked $1."
  # shellcheck disable=SC2086
  PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 in_python -m pytest --quiet -m "$1" $files
}

test_other_torches() {
  local torch pythons=() sites=() runs=() i failed=''
  for torch in "${other_torches[@]}"; do
    use_torch "$torch"
    pythons+=("$python") sites+=("$site")
  done
  for i in "${!other_torches[@]}"; do
    python=${pythons[i]} site=${sites[i]} OMP_NUM_THREADS=1 test_marked short >"build/short-$i.log" 2>&1 &
    runs+=($!)
  done
  for i in "${!other_torches[@]}"; do
    wait "${runs[i]}" || failed+=" ${other_torches[i]}"
    echo "PyTorch ${other_torches[i]}:"
    cat "build/short-$i.log"
  done
  [[ -z $failed ]] || fail "The short tests failed on PyTorch$failed."
}

test_python() {
  need chromium clang-tidy
  need_node_modules
  once build_native
  use_torch
  in_python -m ruff check
  in_python -m ruff format --check
  in_python -m mypy
  find python/bindings -name '*.cpp' | node tools/tidy.mjs "$cache/tidy" "$jobs" python
  OMP_NUM_THREADS=1 in_python -m pytest --quiet --numprocesses "$jobs" --dist worksteal
  test_other_torches
  npx vitest run --config tests/vitest.config.ts python/
}

run_python() {
  use_torch "${REMAT_TORCH:-}" >&2
  cd "$caller_folder" || exit
  PYTHONPATH=$site${PYTHONPATH:+:$PYTHONPATH} exec "$python" "$@"
}

# Finds what ./run needs: the machine's own copy if that is suitable, else the one pinned in environment.yml.
# shellcheck shell=bash

source tools/steps.sh

cache=${XDG_CACHE_HOME:-$HOME/.cache}/remat
pinned=${REMAT_ENV:-$cache/env}
jobs=${REMAT_JOBS:-$(nproc 2>/dev/null || getconf _NPROCESSORS_ONLN)}
cmake_options=()

# Pinned programs are linked here one by one. Their own folder would also put its compilers and libraries
# ahead of the machine's.
links=$PWD/build/toolchain/bin
export PATH=$links:$PATH
# Checkouts in different places share compiled files.
export CCACHE_BASEDIR=$PWD CCACHE_NOHASHDIR=1 CCACHE_DEPEND=1 CCACHE_SLOPPINESS=pch_defines,time_macros

fail() {
  echo "$1" >&2
  exit 2
}

# version_within PROGRAM LEAST BELOW
version_within() {
  local version
  version=$("$1" --version 2>/dev/null | grep -Eo '[0-9]+\.[0-9]+\.[0-9]+' | sed -n 1p) || return
  [[ $version != "$3" ]] && printf '%s\n' "$2" "$version" "$3" | sort -C -t. -k1,1n -k2,2n -k3,3n
}

# suitable NAME [FOLDER/]
suitable() {
  local program=${2:-}$1
  case $1 in
    emcc) version_within "$program" 3.1.58 4.0.0 ;;
    node) version_within "$program" 20.19.0 21.0.0 || version_within "$program" 22.12.0 999.0.0 ;;
    cmake) version_within "$program" 3.21.0 999.0.0 ;;
    # Other versions format and warn differently.
    clang-format | clang-tidy) version_within "$program" 19.0.0 20.0.0 ;;
    *) command -v "$program" >/dev/null ;;
  esac
}

# packages_in FILE [NAME_PATTERN]: what an environment file pins.
packages_in() { sed -n '/^dependencies:/,$ s/^  - //p' "$1" | grep -E "^(${2:-.+})([=<>]|$)"; }

# fetch FOLDER ALTERNATIVE PACKAGE...: adds conda-forge packages to an environment.
fetch() {
  local manager verb=create
  # Their installers define micromamba and conda as shell functions, and put the programs' paths in variables.
  manager=$(type -P "${MAMBA_EXE:-}" micromamba mamba "${CONDA_EXE:-}" conda | sed -n 1p) || true
  [[ $manager ]] || fail "Install micromamba, mamba or conda, which will fetch ${*:3}; or else $2."
  [[ -d $1/conda-meta ]] && verb=install
  echo "Fetching ${*:3} into $1" >&2
  # Miniconda's default channels would stop to ask about their terms of service.
  timed downloads "$manager" "$verb" --yes --quiet --prefix "$1" --override-channels --channel conda-forge "${@:3}" >&2 ||
    fail "conda-forge did not supply ${*:3} for $(uname -sm). Try again, or $2."
}

# need_environment STEM ALTERNATIVE PACKAGE...: sets `environment` to a folder made from just that list.
# A changed list gets a new folder, since old pins would block an update and other checkouts may still use them.
need_environment() {
  environment=$1-$(cksum <<<"${*:3}" | cut -d' ' -f1)
  [[ -e $environment/fetched ]] && return
  fetch "$environment" "${@:2}"
  touch "$environment/fetched"
}

# describe NAME: sets what `need` must know of a program or library.
describe() {
  package=$1 title=$1 programs=$1 header='' pattern=.
  case $1 in
    # These two would bring any version of what they run on.
    emcc) package="emscripten|nodejs|python" title="Emscripten 3.1.58" programs="emcc em++ emcmake" ;;
    mkdocs) package="mkdocs|python" ;;
    python3) package=python title="Python 3" ;;
    node) package=nodejs title="Node.js 22" programs="node npm npx" ;;
    cmake) title="CMake 3.21" programs="cmake ctest" ;;
    clang-format) title="clang-format 19" ;;
    clang-tidy) package=clang-tools title="clang-tidy 19" ;;
    dot) package=graphviz title=Graphviz ;;
    nlohmann_json) title="nlohmann/json 3.11" header=nlohmann/json.hpp pattern='version 3\.1[1-9]' ;;
    CLI11) package=cli11 title="CLI11 2.6" header=CLI/Version.hpp pattern='"2\.([6-9]|[1-9][0-9])' ;;
    zlib) header=zlib.h ;;
    GTest) package=gtest title=GoogleTest header=gtest/gtest.h ;;
    benchmark) title="Google Benchmark" header=benchmark/benchmark.h ;;
  esac
}

# locate NAME: describes it, and sets `prefix` to the first place that has it; to nothing for a program on PATH.
locate() {
  describe "$1"
  if [[ $header ]]; then
    for prefix in /usr/local /usr /opt/homebrew "$pinned"; do
      grep -Eqs "$pattern" "$prefix/include/$header" && return
    done
    return 1
  fi
  prefix=''
  suitable "$1" && return
  prefix=$pinned
  PATH=$PATH:$pinned/bin suitable "$1" "$pinned/bin/"
}

# fetch_missing NAME...: in one go, since each solve takes seconds.
fetch_missing() {
  local name packages='' titles=''
  for name; do
    locate "$name" || packages+="$package|" titles+="${titles:+, }$title"
  done
  # ccache is welcome, but not worth a download of its own.
  # shellcheck disable=SC2046
  [[ -z $packages ]] || fetch "$pinned" "install $titles yourself" $(packages_in environment.yml "${packages}ccache")
}

link_programs() {
  local program
  mkdir -p "$links"
  for program in $programs; do ln -sf "$pinned/bin/$program" "$links/$program"; done
  hash -r
}

# copy_headers NAME: away from their neighbours, which would hide Emscripten's own C library.
copy_headers() {
  local copy=$PWD/build/toolchain/$1 config
  cmake_options+=("-D$1_DIR=$copy/share/cmake/$1")
  [[ -d $copy ]] && return
  config=$(cd "$prefix" && find share/cmake lib/cmake -maxdepth 1 -name "$1" 2>/dev/null | sed -n 1p) || true
  [[ $config ]] || fail "Install $title with its CMake files."
  mkdir -p "$copy.part/include" "$copy.part/share/cmake"
  cp -RL "$prefix/include/${header%/*}" "$copy.part/include"
  cp -RL "$prefix/$config" "$copy.part/share/cmake"
  mv "$copy.part" "$copy"
}

# use NAME: puts what `locate` found where the build will look.
use() {
  case $1:$prefix in
    nlohmann_json:* | CLI11:*) copy_headers "$1" ;;
    zlib:"$pinned") cmake_options+=("-DZLIB_ROOT=$pinned") ;;
    GTest:"$pinned" | benchmark:"$pinned") cmake_options+=("-D$1_DIR=$pinned/lib/cmake/$1") ;;
    *:"$pinned") link_programs ;;
  esac
}

# provide NAME...: for what is on conda-forge.
provide() {
  local name package title programs header pattern prefix
  fetch_missing "$@"
  for name; do
    locate "$name" || fail "$pinned has no working $title. Delete that folder, and try again."
    use "$name"
  done
  if locate ccache; then
    use ccache
    export CMAKE_CXX_COMPILER_LAUNCHER=ccache
  fi
}

# Like copy_headers, but protozero has no CMake files and is not on conda-forge. Its makers publish it to npm.
need_protozero() {
  local copy=$PWD/build/toolchain/protozero prefix
  cmake_options+=("-DPROTOZERO_INCLUDE_DIR=$copy")
  [[ -d $copy ]] && return
  rm -rf "$copy.part"
  mkdir -p "$copy.part"
  for prefix in /usr/local /usr /opt/homebrew "$cache/protozero"; do
    [[ -f $prefix/include/protozero/pbf_reader.hpp ]] && break
  done
  if [[ ! -f $prefix/include/protozero/pbf_reader.hpp ]]; then
    provide node
    (cd "$copy.part" && tar -xzf "$(npm pack --silent protozero@1.5.1)") || fail "Install protozero 1.5 or newer."
    mkdir -p "$cache"
    mv "$copy.part/package" "$prefix"
  fi
  cp -RL "$prefix/include/protozero" "$copy.part"
  mv "$copy.part" "$copy"
}

# need_browser VARIABLE DESCRIPTION PACKAGE [PROGRAM...]: sets the variable to the browser's path.
need_browser() {
  local name path
  for name in "${!1:-}" "${@:3}"; do
    path=$(command -v "$name") && export "$1=$path" && return
  done
  [[ $EUID == 0 ]] && command -v apt-get >/dev/null || fail "Install $2, or set $1 to its path."
  timed downloads apt-get update -qq
  DEBIAN_FRONTEND=noninteractive timed downloads apt-get install -qq --no-install-recommends "$3" >/dev/null
  path=$(command -v "$3")
  export "$1=$path"
}

need_compiler() { command -v "${CXX:-c++}" >/dev/null || fail "Install a C++20 compiler: GCC 12, Clang 16 or newer."; }

# Makes each named thing available, and sets `cmake_options` for the libraries among them.
need() {
  local name rest=()
  cmake_options=()
  for name; do
    case $name in
      c++) need_compiler ;;
      # The headless shell opens a page in about half the time, since it builds no window around it.
      chromium)
        need_browser REMAT_CHROMIUM "Chromium or Chrome" chromium-headless-shell chromium google-chrome chromium-browser
        ;;
      firefox) need_browser REMAT_FIREFOX Firefox firefox-esr firefox ;;
      protozero) ;;
      emcc) rest+=(python3 emcc) ;;
      *) rest+=("$name") ;;
    esac
  done
  provide ${rest[@]+"${rest[@]}"}
  if [[ " $* " == *" protozero "* ]]; then need_protozero; fi
}

need_node_modules() {
  need node
  if [[ package-lock.json -nt node_modules/.package-lock.json ]]; then timed downloads npm ci --no-audit --no-fund; fi
}

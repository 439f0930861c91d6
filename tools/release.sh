# Builds the Linux command that a release offers.
# shellcheck shell=bash disable=SC2154

oldest_glibc=2.28

# The machine's compiler would link against its own, newer glibc. Every other library goes into the program.
build_release() {
  local environment machine platform sysroot
  [[ $(uname -s) == Linux ]] || fail "The released command is built on Linux."
  machine=$(uname -m)
  platform=linux-${machine/x86_64/64}
  need_environment "$cache/release" "use ./run build native" \
    "gxx_impl_$platform=14" "sysroot_$platform=$oldest_glibc" zlib
  need cmake ninja patchelf nlohmann_json CLI11 protozero
  configure release-command cmake "-DCMAKE_CXX_COMPILER=$environment/bin/$machine-conda-linux-gnu-g++" \
    "-DZLIB_INCLUDE_DIR=$environment/include" "-DZLIB_LIBRARY=$environment/lib/libz.a" \
    "-DCMAKE_EXE_LINKER_FLAGS=-static-libstdc++ -static-libgcc -s"
  compile release-command remat_cli

  local folder=build/release-command/bin
  # That compiler makes every program look for libraries in its own environment.
  patchelf --remove-rpath "$folder/remat"
  tools/check-binary.sh "$folder/remat" "$oldest_glibc"
  # The old glibc is at hand, so the command can really be tried on it, threads and all.
  sysroot=$environment/$machine-conda-linux-gnu/sysroot/lib64
  local remat=("$sysroot"/ld-linux-*.so.* --library-path "$sysroot" "$folder/remat")
  "${remat[@]}" generate chain | "${remat[@]}" solve - --budget 70% --threads 2 --effort quick
  mkdir -p build/release
  tar -czf "build/release/remat-linux-$machine.tar.gz" LICENSE -C "$folder" remat
}

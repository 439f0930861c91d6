#!/usr/bin/env bash
# check-binary.sh PROGRAM GLIBC: fails if the program needs anything beyond that version of glibc.
set -euo pipefail
program=${1:?Name a program.} glibc=${2:?Name a version of glibc.}
export LC_ALL=C
headers=$(readelf --wide --dynamic --version-info "$program")
status=0

refuse() {
  echo "$program $1." >&2
  status=1
}

for library in $(sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p' <<<"$headers"); do
  [[ $library =~ ^(libc|libm|libpthread|libdl|librt|ld-linux-[a-z0-9-]+)\.so ]] || refuse "needs $library, which is not part of glibc"
done
# A name with no number, such as GLIBC_ABI_DT_RELR, is refused too: it stands for a feature of newer loaders.
for needed in $(sed -n 's/.* Name: \([^ ]*\) .* Version: .*/\1/p' <<<"$headers" | sort -u); do
  [[ $needed == GLIBC_[0-9]* ]] && printf '%s\n' "${needed#GLIBC_}" "$glibc" | sort -C -V ||
    refuse "needs symbols of $needed, which glibc $glibc lacks"
done
if grep -Eq '\((RPATH|RUNPATH)\)' <<<"$headers"; then refuse "looks for libraries in a folder of the machine that built it"; fi
exit "$status"

#!/usr/bin/env bash
# check-version.sh [TAG]: fails unless every file that states the version agrees, and the tag with them.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

version=$(sed -n 's/^project(remat VERSION \([^ ]*\) .*/\1/p' CMakeLists.txt)
status=0

# compare WHAT FOUND EXPECTED
compare() {
  [[ $2 == "$3" ]] && return
  echo "$1 is ${2:-missing}, but CMakeLists.txt makes it $3." >&2
  status=1
}

compare "The version in package.json" "$(sed -n 's/^  "version": "\(.*\)",$/\1/p' package.json)" "$version"
compare "The version in pyproject.toml" "$(sed -n 's/^version = "\(.*\)"$/\1/p' pyproject.toml)" "$version"
[[ -z ${1:-} ]] || compare "The tag" "$1" "v$version"
exit "$status"

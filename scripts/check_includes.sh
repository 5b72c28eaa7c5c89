#!/usr/bin/env bash
# Parses sources of the library one by one, which shows the missing includes that a unity build hides.
#
#   scripts/check_includes.sh              all of them, which takes about ten minutes on two cores
#   scripts/check_includes.sh --changed    those changed since the branch left main, or on main by the last commit

# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"

# A changed header is checked through the source of its name.
changed_sources() {
  local base
  base=$(git merge-base HEAD~ main 2>/dev/null) || base=$(git rev-parse --verify --quiet HEAD~) || base=HEAD
  { git diff --name-only "$base" -- lib/src && git ls-files --others --exclude-standard lib/src; } |
    sed 's/\.hpp$/.cpp/' | sort -u
}

case "$*" in
  "") files=$(find lib/src -name '*.cpp') ;;
  --changed) files=$(changed_sources) ;;
  *) die "usage: scripts/check_includes.sh [--changed]" ;;
esac

objects=()
while read -r file; do
  [[ $file != *.cpp || ! -f $file ]] || objects+=("$PWD/$file^")  # To Ninja, "FILE^" is what is made from FILE.
done <<<"$files"

say "Parsing ${#objects[@]} sources"
((${#objects[@]} > 0)) || exit 0
install_packages "${build_packages[@]}" clang-19
configure includes >/dev/null
cmake --build build-includes --target "${objects[@]}" -- --quiet -k 0

#!/usr/bin/env bash
# Runs clang-format, the include-order check, shellcheck, ruff, mypy and clang-tidy.
# It builds nothing, and changes no source.
#
#   scripts/lint.sh [PATH...]    folders or files, from the top of the project; by default, all of it

# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"

paths=("${@%/}")
for path in "${paths[@]}"; do
  [[ -e $path ]] || die "there is no $path"
done
set_up_lint

# The project's files under the chosen paths whose names match an extended regular expression.
files_matching() {
  git ls-files --cached --others --exclude-standard --deduplicate -- "${paths[@]}" | { grep -E "$1" || true; }
}

failed=()

# check FILES COMMAND...: runs the command on the files, one a line, if there are any.
check() {
  local files=$1
  shift
  [[ -n $files ]] || return 0
  say "$*"
  xargs --delimiter='\n' "$@" <<<"$files" || failed+=("$1")
}

# The translation units that hold any of the given sources, the longest first. Most are unity files.
units_holding() {
  local unit
  sed -n 's/^ *"file": "\(.*\)",\?$/\1/p' build-lint/compile_commands.json | grep -v site-packages | sort -u | while read -r unit; do
    if grep -qF -e "$1" - "$unit" <<<"$unit"; then printf '%s\t%s\n' "$(wc -l <"$unit")" "$unit"; fi
  done | sort -rn | cut -f2
}

# clang-tidy 22 skips the system's headers, which makes it three times as quick as 19.
tidy() {
  local sources units ours
  sources=$(files_matching '\.cpp$' | grep -v catch_main.cpp) || return 0
  say clang-tidy-22
  configure lint >/dev/null
  units=$(units_holding "$sources")
  # To clang-tidy, the sources that a unity file includes are headers.
  ours=$(IFS='|' && echo "${paths[*]:-app|lib|python/src|tests|benchmark}")
  xargs --delimiter='\n' --max-args=1 --max-procs="$CMAKE_BUILD_PARALLEL_LEVEL" \
    clang-tidy-22 -p build-lint --quiet --config-file=.clang-tidy --header-filter="/($ours)" <<<"$units" 2>&1 |
    { grep -Ev '^[0-9]+ warnings? generated\.$' || true; } || failed+=(clang-tidy-22)
}

check "$(files_matching '\.[ch](pp)?$')" clang-format-19 --dry-run --Werror
check "$(files_matching '^(lib|app)/.*\.[ch]pp$')" scripts/include_order.py
check "$(files_matching '\.(sh|sbatch|slurm)$|^\.ci/run$')" shellcheck --external-sources
check "$(files_matching '\.pyi?$')" ruff check --quiet
check "$(files_matching '\.pyi?$')" ruff format --quiet --diff
check "$(files_matching '\.pyi?$' | grep -v '^tests/')" mypy
tidy

((${#failed[@]} == 0)) || die "failed: ${failed[*]}"
say "Lint is clean"

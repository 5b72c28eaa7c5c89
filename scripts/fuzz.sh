#!/usr/bin/env bash
# Fuzzes the parsers with libFuzzer, under ASan and UBSan, one after another.
#
#   scripts/fuzz.sh [SECONDS [TARGET...]]    by default, two minutes for each folder of tests/fuzz/corpus
#
# An input that fails is saved in build-fuzz/. Once the fault is mended, add the input to the corpus, which the tests
# replay.

# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"

seconds=${1:-120}
[[ $seconds =~ ^[1-9][0-9]*$ ]] || die "usage: scripts/fuzz.sh [SECONDS [TARGET...]]"
targets=("${@:2}")
((${#targets[@]} > 0)) || mapfile -t targets < <(ls tests/fuzz/corpus)
set_up_sanitizers

configure fuzz
cmake --build --preset fuzz --target "${targets[@]/#/fuzz_}"

failed=()
for target in "${targets[@]}"; do
  say "Fuzzing $target for $seconds s"
  mkdir -p "build-fuzz/corpus/$target"
  "build-fuzz/tests/fuzz/fuzz_$target" -max_total_time="$seconds" -timeout=10 -verbosity=0 -print_funcs=0 \
    -print_final_stats=1 -artifact_prefix="build-fuzz/$target-" \
    "build-fuzz/corpus/$target" "tests/fuzz/corpus/$target" || failed+=("$target")
done
((${#failed[@]} == 0)) || die "failed: ${failed[*]}"

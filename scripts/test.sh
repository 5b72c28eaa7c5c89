#!/usr/bin/env bash
# Builds augmill and runs its tests. Installs the Debian and Python packages that they lack.
#
#   scripts/test.sh         the program and the Python module, and each vector target, in the release build
#   scripts/test.sh asan    the unit tests, parsers and kernels, under AddressSanitizer and UndefinedBehaviorSanitizer
#   scripts/test.sh tsan    the threads of the program and the loader, under ThreadSanitizer
#
# Further arguments go to pytest, in place of the usual tests: scripts/test.sh asan tests/cli
# AUGMILL_WARNINGS_AS_ERRORS=ON fails the build on a compiler warning.

# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"

preset=${1:-release}
folder=build-$preset
targets=(augmill_app augmill_faults cann_double_libraries)
# A sanitizer gets the tests that reach its kind of fault. The others run the same code again, several times as slowly.
case $preset in
  release)
    folder=build
    targets+=(augmill_python codec_tests cpu_tests) unit_tests='^(codec|cpu)$'
    tests=(tests)
    ;;
  asan)
    targets=(all) unit_tests=.
    tests=(tests/cli/test_{deep_formats,formats,import,inputs,labels_*,mixing,operators_*,planner,preview,recipe,rerun,run}.py)
    ;;
  tsan)
    targets+=(loader_tests) unit_tests='^loader$'
    tests=(tests/cli/test_{ascend,inspect,labels_coco,mixing_runs,preview,rerun,run,shards,tiles}.py)
    ;;
  *) die "usage: scripts/test.sh [release|asan|tsan [PYTEST_ARGUMENT...]]" ;;
esac
(($# < 2)) || tests=("${@:2}")
[[ $preset == release ]] || set_up_sanitizers
set_up_tests

say "Building $folder/augmill and its tests"
options=(-DAUGMILL_BUILD_TESTS=ON -DAUGMILL_WARNINGS_AS_ERRORS="${AUGMILL_WARNINGS_AS_ERRORS:-OFF}")
[[ $preset != release ]] || options+=(-DAUGMILL_BUILD_PYTHON=ON)
configure "$preset" "${options[@]}"
cmake --build --preset "$preset" --target "${targets[@]}"

[[ $preset != release ]] || cmake --install "$folder" --component python --prefix "$folder/site" >/dev/null

export AUGMILL=$PWD/$folder/augmill
if [[ $preset != release ]]; then
  # Tests that cap the address space skip themselves: a sanitizer reserves terabytes of it.
  export AUGMILL_SANITIZER=$preset
  # The default exit code, 1, would pass for "some inputs failed".
  common=exitcode=99:halt_on_error=1:allocator_may_return_null=1
  export ASAN_OPTIONS=$common UBSAN_OPTIONS=$common:print_stacktrace=1 TSAN_OPTIONS=$common
fi

say "Testing the library"
ctest --test-dir "$folder" --tests-regex "$unit_tests" --output-on-failure --no-tests=error \
  --parallel "$CMAKE_BUILD_PARALLEL_LEVEL"
say "Testing the program"
# The oracles work on small images, where the threads of NumPy and OpenCV only spin.
export OPENBLAS_NUM_THREADS=1 OPENCV_FOR_THREADS_NUM=1
pytest --quiet --numprocesses="$CMAKE_BUILD_PARALLEL_LEVEL" --maxprocesses=8 --dist=worksteal "${tests[@]}"

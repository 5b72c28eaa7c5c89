# shellcheck shell=bash
# What the scripts that test another compiler, other libraries or another processor share.
# With CMAKE_BUILD_TYPE=None they optimise only the vector kernels, and compile sooner.

# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

(($# == 0)) || die "it takes no arguments"

# configure_variant FOLDER [CMAKE_ARGUMENT...]
configure_variant() {
  say "Building in $1"
  configure release -B "$@" -DCMAKE_BUILD_TYPE="${CMAKE_BUILD_TYPE:-Release}" -DAUGMILL_WARNINGS_AS_ERRORS=ON
}

# build_and_test FOLDER: all of the tests, as scripts/test.sh runs them.
build_and_test() {
  cmake --build "$1" -- -k 0
  ctest --test-dir "$1" --output-on-failure --no-tests=error --parallel "$CMAKE_BUILD_PARALLEL_LEVEL"
  AUGMILL=$PWD/$1/augmill OPENBLAS_NUM_THREADS=1 OPENCV_FOR_THREADS_NUM=1 \
    pytest --quiet --numprocesses="$CMAKE_BUILD_PARALLEL_LEVEL" --maxprocesses=8 --dist=worksteal tests/cli
}

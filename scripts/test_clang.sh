#!/usr/bin/env bash
# Builds with clang 19, warnings as errors, and runs the tests.

# shellcheck source=scripts/variants.sh
source "$(dirname "$0")/variants.sh"

install_packages clang-19
set_up_tests
configure_variant build-clang -DCMAKE_C_COMPILER=clang-19 -DCMAKE_CXX_COMPILER=clang++-19
build_and_test build-clang

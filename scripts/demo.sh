#!/usr/bin/env bash
# Builds augmill and augments the sample photographs. Installs the Debian packages that the build lacks.

# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"

(($# == 0)) || die "it takes no arguments"
set_up_build

say "Building build/augmill for this processor"
configure release -DAUGMILL_BUILD_TESTS=OFF -DAUGMILL_SIMD=host
cmake --build --preset release --target augmill_app

command=(build/augmill run configs/full.json samples/photos build/demo --overwrite --prune)
say "${command[*]}"
"${command[@]}"
say "The images are in $PWD/build/demo"

#!/usr/bin/env bash
# Writes a wheel to dist/ that holds the program, the presets, the module and every library that they need.
# It suits the python3 on PATH, on any Linux whose glibc is as new as this one's.

# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"

(($# == 0)) || die "it takes no arguments"
install_packages "${build_packages[@]}" "${wheel_packages[@]}" liblapack-dev libblas-dev
make_venv build-wheel/venv python/requirements.txt
export PATH=$PWD/build-wheel/venv/bin:$PATH

say "Building the wheel"
rm -rf build-wheel/plain
CMAKE_CXX_COMPILER_LAUNCHER=$(command -v ccache || true) \
  pip wheel --quiet --disable-pip-version-check --no-deps --no-build-isolation --wheel-dir build-wheel/plain \
  --config-settings build-dir=build-wheel/cmake --config-settings cmake.define.AUGMILL_STATIC_OPENCV=ON .
auditwheel repair --wheel-dir dist build-wheel/plain/*.whl 2>build-wheel/repair.log || die "$(<build-wheel/repair.log)"
ls --size --human-readable dist/*.whl

#!/usr/bin/env bash
# Writes a wheel to dist/ that holds the program, the presets, the module and every library that they need.
# It installs on Python 3.10 or later, on any Linux with glibc 2.28 or later. Needs micromamba.

# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"
# shellcheck source=scripts/wheel_libraries.sh
source scripts/wheel_libraries.sh

(($# == 0)) || die "it takes no arguments"
install_packages "${wheel_packages[@]}"
make_wheel_libraries
make_venv "$work/venv" python/requirements.txt
export PATH=$work/venv/bin:$PATH

say "Building the wheel"
rm -rf "$work/plain"
# libgcc must stay shared: with a copy of its own, the module aborts Python at every C++ exception.
LDFLAGS+=" -static-libstdc++ -Wl,--gc-sections,--as-needed"
CMAKE_CXX_COMPILER_LAUNCHER=$(command -v ccache || true) CMAKE_PREFIX_PATH=$prefix \
  CMAKE_ARGS="-DPKG_CONFIG_ARGN=--static -DCMAKE_IGNORE_PREFIX_PATH=/;/usr;/usr/local -DAUGMILL_LICENCES=$work/licences" \
  pip wheel --quiet --disable-pip-version-check --no-deps --no-build-isolation --wheel-dir "$work/plain" \
  --config-settings build-dir="$work/cmake" .
LD_LIBRARY_PATH=$prefix/lib auditwheel repair --plat "manylinux_2_28_$(uname -m)" --only-plat --wheel-dir dist \
  "$work"/plain/*.whl 2>"$work/repair.log" || die "$(<"$work/repair.log")"
ls --size --human-readable dist/*.whl

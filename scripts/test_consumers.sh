#!/usr/bin/env bash
# Tests augmill with the packages that read its batches and datasets: PyTorch, Ultralytics, Lightning and others.
# It installs them in build-consumers/ (several gigabytes). Arguments go to pytest, in place of tests/consumers.
#
# AUGMILL_VENV names a virtual environment that already has tests/consumers/requirements.txt.
# AUGMILL names a program that is already built, with the Python package in site/ beside it.

# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"

consumers=${AUGMILL_VENV:-$PWD/build-consumers}
if [[ -z ${AUGMILL_VENV:-} ]]; then
  # Ultralytics brings the OpenCV that has windows.
  install_packages python3-venv libgl1 "libglib2.0-0t64 | libglib2.0-0"
  make_venv "$consumers" tests/consumers/requirements.txt
fi

if [[ -z ${AUGMILL:-} ]]; then
  say "Building build/augmill and the Python module"
  AUGMILL_VENV='' set_up_tests
  configure release -DAUGMILL_BUILD_PYTHON=ON
  cmake --build --preset release --target augmill_app augmill_python
  cmake --install build --component python --prefix build/site >/dev/null
  export AUGMILL=$PWD/build/augmill
fi

"$consumers/bin/python" -m pytest --quiet "${@:-tests/consumers}"

#!/usr/bin/env bash
# Builds augmill, installs its peers in build-peers*/ (several gigabytes), and times them in turn.
#
#   scripts/benchmark.sh full=PHOTOS classify=PHOTOS detect=PHOTOS camera=LARGE_PHOTOS
#   scripts/benchmark.sh --help
#
# AUGMILL_PEERS and AUGMILL_PEERS_X name virtual environments to use as they are. The second holds AlbumentationsX.

called_from=$PWD
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"
root=$PWD

# Ultralytics, SAHI and supervision bring the OpenCV that has windows.
install_packages "${build_packages[@]}" python3-venv time libgl1 "libglib2.0-0t64 | libglib2.0-0"

# A wrong call, or one for help, should not wait for the gigabytes.
help=$(cd "$called_from" && python3 "$root/benchmark/compare.py" --check-arguments "$@")
[[ -z $help ]] || exec echo "$help"

peers=${AUGMILL_PEERS:-$root/build-peers}
[[ -n ${AUGMILL_PEERS:-} ]] || make_venv "$peers" benchmark/requirements.txt
peers_x=${AUGMILL_PEERS_X:-$root/build-peers-x}
[[ -n ${AUGMILL_PEERS_X:-} ]] || make_venv "$peers_x" benchmark/requirements-x.txt

configure release >&2
cmake --build --preset release --target augmill_app codec_floor kernel_times without_avx512 >&2

cd "$called_from"
"$peers/bin/python" "$root/benchmark/compare.py" --peers-x "$peers_x" "$@"

#!/usr/bin/env bash
# Builds and audits the wheel. Then runs its tests outside the checkout, on the oldest and the newest Python, in a new
# root that has no library but conda-forge's glibc 2.28. Run it as root. Needs micromamba.

# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"

(($# == 0)) || die "it takes no arguments"
rm -f dist/*.whl
scripts/wheel.sh
(($(stat --format=%s dist/*.whl) < 25000000)) || die "the wheel is over 25 MB"
build-wheel/venv/bin/abi3audit --strict dist/*.whl

root=$(mktemp -d)
trap 'rm -rf --one-file-system "$root"' EXIT
mkdir -p "$root"/{dev,proc,srv,tmp,var/tmp}
cp -aL build-wheel/prefix/*-conda-linux-gnu/sysroot/lib64 "$root/lib64"
cp -r tests/python samples/photos "$root/srv"

# in_root PREFIX COMMAND...: the prefix has the same path inside the root. The mounts end with their namespace.
in_root() {
  # shellcheck disable=SC2016
  unshare --mount sh -ec '
    root=$1 prefix=$2 && shift 2
    mkdir -p "$root$prefix"
    mount --bind "$prefix" "$root$prefix"
    mount --rbind /dev "$root/dev"
    mount -t proc proc "$root/proc"
    exec env -i PATH="$prefix/bin" LD_LIBRARY_PATH="$prefix/lib" /usr/bin/unshare --root="$root" --wd=/srv "$@"' - "$root" "$@"
}

for python in python=3.10 python; do
  prefix=$PWD/build-wheel/$python
  rm -rf "$prefix" "$root/srv/out"
  micromamba create --yes --quiet --root-prefix build-wheel/mamba --prefix "$prefix" \
    --override-channels --channel conda-forge "$python" pip libstdcxx
  say "Testing on $("$prefix/bin/python" --version)"
  "$prefix/bin/python" -m pip install --quiet --disable-pip-version-check --root-user-action=ignore dist/*.whl pytest pillow
  in_root "$prefix" python -m augmill run full photos out
  in_root "$prefix" python -m pytest --quiet python
done
say "The wheel works on glibc 2.28"

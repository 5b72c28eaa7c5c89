#!/usr/bin/env bash
# Builds the wheel, and runs its tests outside the checkout, in a new Debian 12 root that has only Python.
# Run it as root, with the Python 3.11 of that release.

# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"

(($# == 0)) || die "it takes no arguments"
rm -f dist/*.whl
scripts/wheel.sh
(($(stat --format=%s dist/*.whl) < 25000000)) || die "the wheel is over 25 MB"

root=$(mktemp -d)
trap 'rm -rf --one-file-system "$root"' EXIT
install_packages debootstrap
debootstrap --variant=minbase --include=python3-venv bookworm "$root" >/dev/null
build-wheel/venv/bin/pip download --quiet --disable-pip-version-check --dest "$root/srv/wheels" dist/*.whl pytest pillow
cp -r tests/python samples/photos "$root/srv"
cat >"$root/srv/script.sh" <<'END'
cd /srv
python3 -m venv venv
venv/bin/pip install --quiet --no-index --find-links wheels augmill
venv/bin/augmill run full photos out
venv/bin/pip install --quiet --no-index --find-links wheels pytest pillow
venv/bin/pytest --quiet python
END
# The mounts live in a namespace of their own, and end with it.
# shellcheck disable=SC2016
unshare --mount sh -ec '
  mount -t proc proc "$1/proc"
  mount -t tmpfs tmpfs "$1/dev/shm"
  exec env -i PATH=/usr/sbin:/usr/bin chroot "$1" bash -e /srv/script.sh' - "$root"
say "The wheel works in a root that has only Python"

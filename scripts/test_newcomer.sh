#!/usr/bin/env bash
# Follows the README in a new Debian 12 root, on a clone of the last commit: as a user with sudo, or as root.
# Run it as root. The root is made in FOLDER unless it is there already; delete it afterwards.
#
#   scripts/test_newcomer.sh FOLDER newcomer|root

# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"

[[ $# == 2 && $1 == /?* && $2 =~ ^(newcomer|root)$ ]] || die "usage: scripts/test_newcomer.sh /FOLDER newcomer|root"
root=$1 user=$2

if [[ ! -d $root ]]; then
  install_packages debootstrap
  debootstrap --variant=minbase --include=git,ca-certificates,sudo bookworm "$root"
fi
[[ -f $root/etc/debian_version ]] || die "$root is not a Debian root"
chroot "$root" sh -c 'id newcomer >/dev/null 2>&1 || useradd --create-home newcomer'
echo 'newcomer ALL=(ALL) NOPASSWD: ALL' >"$root/etc/sudoers.d/newcomer"
git bundle create --quiet "$root/srv/augmill.bundle" HEAD

# The commands of the README's sh blocks, after its recipe is saved as it says.
block() { sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/{/^\`\`\`/!p}" README.md; }
block json >"$root/srv/recipe.json"
{
  echo 'set -ex; rm -rf augmill; git clone --quiet /srv/augmill.bundle augmill; cd augmill; cp /srv/recipe.json .'
  block sh
} >"$root/srv/readme.sh"

# The mounts live in a namespace of their own, and end with it.
# shellcheck disable=SC2016
unshare --mount sh -ec '
  mount --bind "$1" "$1"
  mount -t proc proc "$1/proc"
  mount -t devpts -o newinstance,ptmxmode=666 devpts "$1/dev/pts"
  exec chroot "$1" su --login "$2" --command "bash /srv/readme.sh"' - "$root" "$user"
say "The README works as $user"

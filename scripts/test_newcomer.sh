#!/usr/bin/env bash
# Follows the README in a new Debian 12 root, on a clone of the last commit: as a user with sudo, or as root.
# Then installs the .deb that was built there in another new root, and runs it.
# Run it as root. The roots are made in FOLDER; delete it afterwards.
#
#   scripts/test_newcomer.sh FOLDER newcomer|root

# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"

[[ $# == 2 && $1 == /?* && $2 =~ ^(newcomer|root)$ ]] || die "usage: scripts/test_newcomer.sh /FOLDER newcomer|root"
folder=$1 user=$2

# Roots in it are deleted, so it must hold nothing else.
marker=$folder/.augmill-roots
mkdir -p "$folder"
[[ -f $marker || -z $(ls -A "$folder") ]] || die "$folder is neither empty nor made by this script"
touch "$marker"

if [[ ! -d $folder/pristine ]]; then
  install_packages debootstrap
  debootstrap --variant=minbase --include=git,ca-certificates,sudo bookworm "$folder/partial"
  chroot "$folder/partial" useradd --create-home newcomer
  echo 'newcomer ALL=(ALL) NOPASSWD: ALL' >"$folder/partial/etc/sudoers.d/newcomer"
  # So that it reaches PyPI in the way that this machine does.
  for file in /etc/pip.conf /etc/ssl/certs/ca-certificates.crt; do
    if [[ -f $file ]]; then cp "$file" "$folder/partial$file"; fi
  done
  mv "$folder/partial" "$folder/pristine"
fi

# new_root NAME: prints its path. In a used one, the scripts would find their packages installed already.
new_root() {
  local root=$folder/$1
  rm -rf --one-file-system "$root" && cp -a "$folder/pristine" "$root" && echo "$root"
}

# run_in ROOT: runs the script on stdin as the user. The mounts live in a namespace of their own, and end with it.
run_in() {
  cat >"$1/srv/script.sh"
  # shellcheck disable=SC2016
  unshare --mount sh -ec '
    mount --bind "$1" "$1"
    mount -t proc proc "$1/proc"
    mount -t devpts -o newinstance,ptmxmode=666 devpts "$1/dev/pts"
    mount -t tmpfs tmpfs "$1/dev/shm"
    exec chroot "$1" su --login "$2" --command "bash -ex /srv/script.sh"' - "$1" "$user" </dev/null
}

# The README's code blocks in one language.
block() { sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/{/^\`\`\`/!p}" README.md; }

builder=$(new_root "$user")
git bundle create --quiet "$builder/srv/augmill.bundle" HEAD
block json >"$builder/srv/recipe.json"
run_in "$builder" <<END
git clone --quiet /srv/augmill.bundle augmill
cd augmill
cp /srv/recipe.json .
$(block sh)
sudo apt-get install -qq dpkg-dev file
cpack --config build/CPackConfig.cmake -B /tmp/package
cp -r samples out recipe.json /tmp/package
END
say "The README works as $user"

target=$(new_root package)
cp -a "$builder/tmp/package" "$target/srv"
run_in "$target" <<'END'
cd /srv/package
sudo apt-get update -qq
sudo apt-get install -qq --no-install-recommends ./augmill_*.deb
augmill run recipe.json samples/shapes again
diff --recursive --brief out again
augmill run full samples/photos preset
END
say "The .deb works in a root that never built it"

#!/usr/bin/env bash
# Runs the main job outside the checkout: from an installed tree, from the .deb, and from a project that gets the
# library by find_package and by FetchContent. All must write what the built program writes.
# FetchContent gets the last commit. Nothing is installed on this machine but the tools.

# shellcheck source=scripts/variants.sh
source "$(dirname "$0")/variants.sh"

checkout=$PWD
install_packages "${build_packages[@]}" "${test_packages[@]}" dpkg-dev file git man-db
configure_variant build-install
cmake --build build-install --target augmill_app cann_double_libraries

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp -r samples/photos tests/consumer "$scratch"
cd "$scratch"
"$checkout/build-install/augmill" run "$checkout/configs/full.json" photos expected --quiet

# main_job COMMAND...: the command is given an input and an output folder.
main_job() {
  rm -rf out
  "$@" photos out
  diff --recursive --brief expected out
}

# consume FOLDER CMAKE_ARGUMENT...
consume() {
  cmake -S consumer -B "$@" -G Ninja -DCMAKE_BUILD_TYPE="${CMAKE_BUILD_TYPE:-Release}" --log-level=WARNING
  cmake --build "$1"
  main_job "$1/consumer" "$checkout/configs/full.json"
}

say "The installed tree, moved"
cmake --install "$checkout/build-install" --prefix "$scratch/first" >/dev/null
mv first prefix
main_job prefix/bin/augmill run full
prefix/bin/augmill schema | cmp - prefix/share/augmill/configs/recipe.schema.json
man --manpath prefix/share/man --where augmill
ls prefix/share/{bash-completion/completions/augmill,zsh/site-functions/_augmill}
[[ -z $(find prefix -name '*.so*' -o -iname '*cann*') ]] || die "the test double of CANN was installed"
if grep --recursive --files-with-matches -F "$checkout" prefix/lib*/cmake; then die "these name the checkout"; fi

say "The .deb"
cpack --config "$checkout/build-install/CPackConfig.cmake" -B package >/dev/null
dpkg-deb --extract package/*.deb root
depends=$(dpkg-deb --field package/*.deb Depends)
echo "Depends: $depends"
[[ $depends == *libopencv-core* ]] || die "the .deb lacks its dependencies"
apt-get install --simulate -qq ./package/*.deb
main_job root/usr/bin/augmill run full

say "find_package"
consume found -DCMAKE_PREFIX_PATH="$scratch/prefix"

say "FetchContent"
consume fetched -DAUGMILL_GIT_URL="file://$checkout" -DAUGMILL_GIT_TAG="$(git -C "$checkout" rev-parse HEAD)" \
  -DCMAKE_UNITY_BUILD=ON

say "All four wrote the same $(find expected -type f | wc -l) files"

#!/usr/bin/env bash
# Cross-builds for aarch64, and under qemu-user runs the kernel tests and compares outputs with this machine's.
# AUGMILL names the program to compare with; by default, build/augmill is built.

# shellcheck source=scripts/variants.sh
source "$(dirname "$0")/variants.sh"

folder=$PWD/build-aarch64
sysroot=$folder/sysroot

# Unpacks Debian's arm64 libraries with an apt state of their own, which leaves this machine's packages alone.
make_sysroot() {
  local state=$folder/apt libraries=(libc6-dev "libcatch2-dev | catch2") package link
  local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o APT::Sandbox::User="$(id -un)"
    -o Dir::State="$state" -o Dir::State::status="$state/status" -o Dir::Cache="$state")
  for package in "${build_packages[@]}"; do
    if [[ $package == *-dev ]]; then libraries+=("$package"); fi
  done
  mkdir -p "$state"/{lists,archives}/partial "$sysroot.partial/usr/lib"
  touch "$state/status"
  "${apt[@]}" update
  "${apt[@]}" satisfy --download-only --no-install-recommends "${libraries[@]}"
  ln -sfn usr/lib "$sysroot.partial/lib"
  for package in "$state"/archives/*.deb; do
    dpkg-deb --fsys-tarfile "$package" | tar --extract --keep-directory-symlink --directory "$sysroot.partial"
  done
  mv "$sysroot.partial" "$sysroot"

  find "$sysroot" -type l -lname '/*' | while read -r link; do
    ln -sfn "$sysroot$(readlink "$link")" "$link"
  done
  # The links that update-alternatives would make.
  (cd "$sysroot/usr/lib/aarch64-linux-gnu" && ln -s blas/libblas.so.3 lapack/liblapack.so.3 .)
}

# same_bytes RECIPE INPUT [FLAG...]
same_bytes() {
  rm -rf "$folder/outputs"
  "$AUGMILL" run --quiet "$1" "$2" "$folder/outputs/native" "${@:3}"
  qemu-aarch64 -L "$sysroot" "$folder/augmill" run --quiet "$1" "$2" "$folder/outputs/aarch64" "${@:3}"
  diff --recursive --brief "$folder"/outputs/{native,aarch64}
  say "The same $(find "$folder/outputs/aarch64" -type f | wc -l) files: $*"
}

install_packages "${build_packages[@]}" g++-aarch64-linux-gnu qemu-user jq
[[ -d $sysroot ]] || make_sysroot
configure_variant "$folder" --toolchain cmake/aarch64.cmake -DCMAKE_SYSROOT="$sysroot"
cmake --build "$folder" --target augmill_app codec_tests cpu_tests -- -k 0
for target in NEON EMU128; do
  grep -qa "kernels[0-9]*N_$target" "$folder/tests/cpu_tests" || die "there are no $target kernels to compare"
done
ctest --test-dir "$folder" --output-on-failure --no-tests=error --tests-regex '^(codec|cpu)$'

if [[ -z ${AUGMILL:-} ]]; then
  configure release
  cmake --build --preset release --target augmill_app
  AUGMILL=build/augmill
fi
for preset in full classification imagenet documents microscopy; do
  same_bytes "$preset" samples/photos --copies 2
done
same_bytes full samples/photos --copies 1 --exact --set /output/format=png
same_bytes full samples/photos --copies 1 --set /output/format=png
same_bytes detection samples/shapes/data.yaml --copies 1
same_bytes segmentation samples/shapes/data.yaml --copies 1

same_bytes yolo-mosaic samples/shapes/data.yaml --copies 1
# Each operator's example, on average six times. The photographs have no objects to paste.
jq '{pipeline: [{op: "one_of", steps: [.definitions | .[.step.properties.op.enum[] | select(. != "copy_paste")].examples[0]]}]}' \
  configs/recipe.schema.json >"$folder/operators.json"
same_bytes "$folder/operators.json" samples/photos --copies 60 --set /output/format=npy

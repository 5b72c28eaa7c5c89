#!/usr/bin/env bash
# Builds with conda-forge's current compiler and libraries, warnings as errors, and runs the tests. Needs micromamba.

# shellcheck source=scripts/variants.sh
source "$(dirname "$0")/variants.sh"

prefix=$PWD/build-conda/prefix
packages=(
  gxx_linux-64 cmake ninja pkg-config 'libopencv>=5' 'libjpeg-turbo>=3' 'catch2>=3' 'libhwy>=1.2' 'fmt>=11'
  'spdlog>=1.15' 'cli11>=2.5' libpng libdeflate zlib libwebp-base nlohmann_json pugixml yaml-cpp xxhash libutf8proc
  libtiff giflib libheif libzip re2
)

# conda-forge has no Clipper 6. Its last release is the one that Debian has, so that is copied in.
borrow_clipper() {
  cp -r /usr/include/polyclipping "$prefix/include/"
  cp -P /usr/lib/x86_64-linux-gnu/libpolyclipping.so* "$prefix/lib/"
  printf '%s\n' "Name: polyclipping" "Description: Clipper" "Version: 6.4.2" \
    "Cflags: -I$prefix/include/polyclipping" "Libs: -L$prefix/lib -lpolyclipping" >"$prefix/lib/pkgconfig/polyclipping.pc"
}

# Nor has it libcsv.
borrow_libcsv() {
  cp /usr/include/csv.h "$prefix/include/"
  cp -P /usr/lib/x86_64-linux-gnu/libcsv.so* "$prefix/lib/"
}

command -v micromamba >/dev/null || die "there is no micromamba"
set_up_tests
if [[ ! -f $prefix/lib/pkgconfig/polyclipping.pc ]]; then
  say "Installing into $prefix"
  micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "${packages[@]}"
  borrow_clipper
fi
[[ -f $prefix/include/csv.h ]] || borrow_libcsv

export PATH=$prefix/bin:$PATH PKG_CONFIG_LIBDIR=$prefix/lib/pkgconfig:$prefix/share/pkgconfig
configure_variant build-conda -DCMAKE_PREFIX_PATH="$prefix" -DCMAKE_IGNORE_PREFIX_PATH='/;/usr;/usr/local' \
  -DCMAKE_C_COMPILER=x86_64-conda-linux-gnu-gcc -DCMAKE_CXX_COMPILER=x86_64-conda-linux-gnu-g++
build_and_test build-conda

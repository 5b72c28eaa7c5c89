# shellcheck shell=bash
# Makes the compiler and the libraries with which scripts/wheel.sh builds for glibc 2.28.
#
# conda-forge gives the compiler and the C libraries. Its C++ libraries need a newer libstdc++ than manylinux_2_28
# allows, and Debian's need a newer glibc. So those are built here, static, from the sources of Debian 12.

work=$PWD/build-wheel
prefix=$work/prefix

# libheif gives only its header: the program loads the system's libheif on demand.
conda_tools=(gxx_linux-64=14 sysroot_linux-64=2.28 libheif)
conda_libraries=(cli11 giflib libdeflate libjpeg-turbo liblzma-devel libpng libutf8proc libwebp-base nlohmann_json xxhash zlib zstd)

# A private apt configuration, so that the system's gains no deb-src line.
source_apt() {
  apt-get -qq -o Dir::Etc::SourceList="$work/apt/sources.list" -o Dir::Etc::SourceParts=- \
    -o Dir::State::Lists="$work/apt/lists" -o Dir::Cache="$work/apt" -o APT::Sandbox::User="$(id -un)" "$@"
}

# From the mirror that this system uses.
list_sources() {
  local mirror
  # shellcheck disable=SC2016
  mirror=$(apt-get indextargets --format '$(REPO_URI)' "Label: Debian" | awk 'NR == 1')
  [[ -n $mirror ]] || die "apt knows no mirror of Debian. Run apt-get update, on Debian 12 or later"
  mkdir -p "$work/apt/lists"
  echo "deb-src $mirror bookworm main" >"$work/apt/sources.list"
  source_apt update
}

# cmake_library FOLDER [CMAKE_ARGUMENT...]
cmake_library() {
  cmake -S "$1" -B built -G Ninja --log-level=ERROR -Wno-dev -DCMAKE_INSTALL_PREFIX="$prefix" -DCMAKE_INSTALL_LIBDIR=lib \
    -DCMAKE_PREFIX_PATH="$prefix" -DCMAKE_IGNORE_PREFIX_PATH='/;/usr;/usr/local' -DCMAKE_CXX_STANDARD=17 \
    -DCMAKE_BUILD_TYPE=Release -DCMAKE_C_FLAGS_RELEASE='-O2 -DNDEBUG' -DCMAKE_CXX_FLAGS_RELEASE='-O2 -DNDEBUG' \
    -DBUILD_SHARED_LIBS=OFF -DBUILD_TESTING=OFF "${@:2}"
  cmake --build built --target install
}

build_fmtlib() { cmake_library . -DFMT_TEST=OFF -DFMT_DOC=OFF; }
build_highway() { cmake_library . -DHWY_ENABLE_{CONTRIB,EXAMPLES,TESTS}=OFF; }
build_lerc() { cmake_library .; }
build_pugixml() { cmake_library .; }
build_spdlog() { cmake_library . -DSPDLOG_FMT_EXTERNAL=ON -DSPDLOG_BUILD_EXAMPLE=OFF; }
build_tiff() { cmake_library . -Dtiff-{tools,tests,contrib,docs}=OFF -Dcxx=OFF -Djbig=OFF; } # JBIG-KIT is under the GPL.
build_yaml-cpp() { cmake_library . -DYAML_CPP_BUILD_{TESTS,TOOLS,CONTRIB}=OFF; }
build_libpolyclipping() { cmake_library cpp -DCMAKE_INSTALL_PKGCONFIGDIR="$prefix/lib/pkgconfig"; }

# Debian's source leaves out the Unicode tables. They are made by Debian's Python, from the package unicode-data.
build_re2() { PATH=/usr/bin:$PATH make static-install REBUILD_TABLES=1 prefix="$prefix" CXXFLAGS="$CXXFLAGS -O2 -DNDEBUG"; }

# Only the directory of a zip is read through it, so it needs no codec and no cipher.
build_libzip() {
  cmake_library . -DENABLE_{COMMONCRYPTO,GNUTLS,MBEDTLS,OPENSSL,BZIP2,LZMA,ZSTD}=OFF -DBUILD_{TOOLS,REGRESS,EXAMPLES,DOC}=OFF
}

build_libcsv() {
  # shellcheck disable=SC2086
  "$CC" $CFLAGS -O2 -c libcsv.c
  ar rcs "$prefix/lib/libcsv.a" libcsv.o
  cp csv.h "$prefix/include"
}

build_opencv() {
  cmake_library . -DBUILD_LIST=core,imgproc -DCPU_DISPATCH= -DCV_TRACE=OFF -DOPENCV_DISABLE_FILESYSTEM_SUPPORT=ON \
    -DBUILD_{opencv_apps,TESTS,PERF_TESTS,JAVA,ZLIB}=OFF -DPARALLEL_ENABLE_PLUGINS=OFF \
    -DWITH_{1394,ADE,EIGEN,FFMPEG,GSTREAMER,GTK,IPP,ITT,JASPER,JPEG,LAPACK,OPENCL,OPENEXR,OPENJPEG,PNG}=OFF \
    -DWITH_{PROTOBUF,QUIRC,TIFF,V4L,VA,VA_INTEL,VTK,WEBP}=OFF
}

# build_from_source PACKAGE: does nothing if its licence, which is copied last, is there.
build_from_source() {
  local licence=$work/licences/$1/copyright folder=$work/sources/$1
  [[ ! -f $licence ]] || return 0
  say "Building $1; its log is $folder.log"
  rm -rf "$folder"
  mkdir -p "$folder"
  (
    cd "$folder" || exit
    source_apt source --only-source "$1"
    cd ./*/ || exit
    "build_$1"
    install -D --mode=644 debian/copyright "$licence"
  ) >"$folder.log" 2>&1
  rm -rf "$folder"
}

make_conda_prefix() {
  [[ ! -d $prefix ]] || return 0
  command -v micromamba >/dev/null || die "there is no micromamba. Install it first: docs/install.md says how"
  say "Installing a compiler and C libraries into $prefix"
  micromamba create --yes --quiet --root-prefix "$work/mamba" --prefix "$prefix" \
    --override-channels --channel conda-forge "${conda_tools[@]}" "${conda_libraries[@]}"
}

copy_conda_licences() {
  local library
  mkdir -p "$work/licences"
  for library in "${conda_libraries[@]}"; do
    cp -rT "$(find "$work/mamba/pkgs" -path "*/$library-[0-9]*/info/licenses" -print -quit)" "$work/licences/$library"
  done
}

make_wheel_libraries() {
  install_packages cmake ninja-build make dpkg-dev "pkgconf | pkg-config" python3-six unicode-data
  make_conda_prefix
  copy_conda_licences
  export CC=$prefix/bin/x86_64-conda-linux-gnu-gcc CXX=$prefix/bin/x86_64-conda-linux-gnu-g++
  export CFLAGS="-fPIC -ffunction-sections -fdata-sections -isystem $prefix/include"
  export CXXFLAGS=$CFLAGS LDFLAGS="-L$prefix/lib -Wl,-rpath-link,$prefix/lib"
  export PKG_CONFIG_LIBDIR=$prefix/lib/pkgconfig:$prefix/share/pkgconfig

  list_sources
  local package
  for package in fmtlib spdlog highway pugixml yaml-cpp re2 libpolyclipping libcsv libzip lerc tiff opencv; do
    build_from_source "$package"
  done
}

# shellcheck shell=bash
# The set-up that the other scripts share. Sourcing it moves to the top of the project, and installs nothing yet.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Debian's names. "a | b" is whichever of the two this release has.
build_packages=(
  g++ cmake ninja-build "pkgconf | pkg-config"
  libopencv-core-dev libopencv-imgproc-dev libjpeg-dev libpng-dev libdeflate-dev libwebp-dev libhwy-dev libfmt-dev
  nlohmann-json3-dev libpugixml-dev libyaml-cpp-dev libxxhash-dev libpolyclipping-dev libcli11-dev libspdlog-dev
  libutf8proc-dev libtiff-dev libgif-dev libheif-dev libcsv-dev libre2-dev libzip-dev zlib1g-dev
)
wheel_packages=(python3-dev python3-venv)
test_packages=("libcatch2-dev | catch2" ccache zip zsh "${wheel_packages[@]}")
lint_packages=(clang-format-19 clang-tidy-22 shellcheck)
sanitizer_packages=(clang-19 libclang-rt-19-dev lld-19 llvm-19)

say() { printf '==> %s\n' "$*" >&2; }

die() {
  printf '%s: %s\n' "$0" "$*" >&2
  exit 2
}

is_installed() {
  local alternatives
  IFS=' |' read -ra alternatives <<<"$1"
  [[ $(dpkg-query --show --showformat='<${db:Status-Status}>' "${alternatives[@]}" 2>/dev/null) == *'<installed>'* ]]
}

# install_packages PACKAGE...: installs those that are missing. Without apt it can only list them.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    say "This is not Debian. If the next step fails, install your system's equivalents of:"
    printf '      %s\n' "$@" >&2
    return
  fi

  local package missing=() sudo=()
  for package in "$@"; do
    is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  if ((EUID != 0)); then
    command -v sudo >/dev/null || die "there is no sudo; as root, run: apt-get satisfy ${missing[*]@Q}"
    sudo=(sudo)
  fi
  say "Installing with ${sudo[*]/%/ }apt-get: ${missing[*]}"
  "${sudo[@]}" apt-get update -qq
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get satisfy -qq --no-install-recommends "${missing[@]}"
}

# make_venv FOLDER REQUIREMENTS: does nothing if the folder was made from the same requirements.
make_venv() {
  if cmp -s "$2" "$1/requirements.txt"; then return; fi
  say "Installing $2 into $1"
  python3 -m venv --clear "$1"
  "$1/bin/pip" install --quiet --disable-pip-version-check --requirement "$2"
  cp "$2" "$1/requirements.txt"
}

# Puts the Python tools on PATH. AUGMILL_VENV names a virtual environment to use as it is.
activate_python() {
  local venv=${AUGMILL_VENV:-$PWD/build-venv}
  [[ -n ${AUGMILL_VENV:-} ]] || make_venv "$venv" tests/requirements.txt
  export PATH=$venv/bin:$PATH VIRTUAL_ENV=$venv
}

set_up_build() { install_packages "${build_packages[@]}"; }
set_up_sanitizers() { install_packages "${build_packages[@]}" "${test_packages[@]}" "${sanitizer_packages[@]}"; }

set_up_tests() {
  install_packages "${build_packages[@]}" "${test_packages[@]}"
  activate_python
}

set_up_lint() {
  install_packages "${build_packages[@]}" "${test_packages[@]}" "${lint_packages[@]}"
  activate_python
}

# configure PRESET [CMAKE_ARGUMENT...]
configure() {
  local version
  version=$(cmake --version | awk 'NR == 1 { print $3 }')
  sort --version-sort --check=quiet <<<$'3.25\n'"$version" ||
    die "CMake $version is too old (Ubuntu 22.04 has 3.22); get 3.25 or later, for instance by: pip install cmake"
  # CMake reads the variable only for a new build folder, so installing ccache later does not compile it all again.
  CMAKE_CXX_COMPILER_LAUNCHER=$(command -v ccache || true) cmake --preset "$@" --log-level=WARNING
}

# A compiler may take a gigabyte, so Ninja's default of more jobs than processors is too many.
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(env -u OMP_NUM_THREADS nproc 2>/dev/null || echo 2)}

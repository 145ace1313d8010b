# Sourced by the other scripts. Moves to the project's root.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

build_packages=(g++ cmake ninja-build libcli11-dev libfmt-dev rapidjson-dev
  flatbuffers-compiler libflatbuffers-dev libtomlplusplus-dev zlib1g-dev
  libfast-float-dev libutf8proc-dev)

# Whether the environment of environment.yml is active.
in_conda() {
  [[ -n ${CONDA_PREFIX:-} ]] && compgen -G "$CONDA_PREFIX/conda-meta/tomlplusplus-*" >/dev/null
}

# Installs those of the named Debian packages that are missing, unless conda provides instead.
install_packages() {
  ! in_conda || return 0
  local missing=() as_root=() package
  for package in "$@"; do
    dpkg-query -W -f='${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y --no-install-recommends "${missing[@]}"
}

# Takes a requirements file and a folder, by default build/venv. Makes an environment there with
# those packages, and puts it on the PATH.
use_python() {
  local python=python3 folder=${2:-build/venv}
  install_packages python3
  python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))' || python=python3.11
  install_packages "$python" "$python-venv" "$python-dev" ca-certificates
  [[ -x $folder/bin/pip ]] || "$python" -m venv "$folder"
  "$folder/bin/pip" install --quiet --disable-pip-version-check --no-compile -r "$1"
  PATH=$PWD/$folder/bin:$PATH
}

# Builds the wheel, and with it the library, the command and the unit tests in build/release.
build_wheel() {
  install_packages "${build_packages[@]}" libgtest-dev
  use_python tests/requirements.txt
  rm -rf build/wheel
  pip wheel --quiet --disable-pip-version-check --no-deps --no-build-isolation -w build/wheel \
    -Cbuild-dir=build/release -Ccmake.define.IRLENS_TESTS=ON .
}

install_wheel() {
  pip install --quiet --disable-pip-version-check --no-deps --force-reinstall build/wheel/*.whl
}

use_node() {
  command -v npm >/dev/null || install_packages nodejs npm
  npm ci --silent
}

# Takes a preset, and then any options for CMake.
build() {
  cmake --preset "$@"
  cmake --build --preset "$1"
}

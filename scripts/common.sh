# Sourced by the other scripts. Moves to the project's root.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

build_packages=(g++ cmake ninja-build libcli11-dev libfmt-dev libprotozero-dev rapidjson-dev
  flatbuffers-compiler libflatbuffers-dev libminizip-dev zlib1g-dev)

# Installs those of the named Debian packages that are missing.
install_packages() {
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

# Makes build/venv, with the packages of the named requirements file, and puts it on the PATH.
use_python() {
  local python=python3
  install_packages python3
  python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))' || python=python3.11
  install_packages "$python" "$python-venv" ca-certificates
  [[ -x build/venv/bin/pip ]] || "$python" -m venv build/venv
  build/venv/bin/pip install --quiet --disable-pip-version-check -r "$1"
  PATH=$PWD/build/venv/bin:$PATH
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

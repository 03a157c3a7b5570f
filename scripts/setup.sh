# Sourced by the other scripts: installs missing packages and builds. All that it prints goes to standard error.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

build_packages=(g++ cmake ninja-build ccache libboost-dev libcli11-dev libeigen3-dev libfmt-dev libgraphviz-dev libhwy-dev
  libfast-float-dev libpugixml-dev libsuitesparse-dev libtbb-dev libtomlplusplus-dev nlohmann-json3-dev zlib1g-dev)
test_packages=(clang-format clang-tidy libgtest-dev pajeng python3-dev python3-venv)

# On a system without apt, the README says what to install.
install_packages() {
  command -v dpkg-query >/dev/null && command -v apt-get >/dev/null || return 0
  local installed package missing=() as_root=()
  installed=$(dpkg-query -W -f='${db:Status-Status} ${Package}\n' "$@" 2>/dev/null || true)
  for package in "$@"; do
    [[ $'\n'$installed$'\n' == *$'\n'"installed $package"$'\n'* ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing ${missing[*]}"
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
} >&2 </dev/null

# configure PRESET [CMAKE ARGUMENTS]
configure() {
  cmake -S "$root" --preset "$@"
} >/dev/null </dev/null

# build FOLDER [TARGETS]. It says nothing if there is nothing to do, and parallel calls take turns.
build() {
  local folder=$root/$1
  shift
  (
    ! command -v flock >/dev/null || flock 9
    [[ $(ninja -C "$folder" -n "$@") == *"no work to do"* ]] || ninja -C "$folder" --quiet "$@" | { grep -v "no work to do" || true; }
  ) 9>"$folder/.lock"
} >&2 </dev/null

# Everything that the tests, the linters and the benchmarks need.
set_up_development() {
  install_packages "${build_packages[@]}" "${test_packages[@]}"
  if ! cmp -s "$root/scripts/requirements.txt" "$root/build/venv/requirements.txt"; then
    python3 -m venv "$root/build/venv"
    "$root/build/venv/bin/pip" install --quiet --disable-pip-version-check -r "$root/scripts/requirements.txt"
    cp "$root/scripts/requirements.txt" "$root/build/venv/"
  fi
  echo "$root/build/python" >"$("$root/build/venv/bin/python" -c 'import site; print(site.getsitepackages()[0])')/peps.pth"
  configure develop
  build build
} >&2

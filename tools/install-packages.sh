#!/bin/bash
# Installs those of the named groups of Debian or Ubuntu packages that are missing.
#   tools/install-packages.sh build [quickstart] [test] [ci]
set -euo pipefail

declare -A groups=(
  [build]="g++ cmake ninja-build pkg-config openmpi-bin libopenmpi-dev libopenblas-dev liblapacke-dev
    libeigen3-dev libhdf5-dev libboost-program-options-dev libhwy-dev libfmt-dev
    libcereal-dev libdeflate-dev libzip-dev libssl-dev libcurl4-openssl-dev nlohmann-json3-dev
    libutf8proc-dev libtbb-dev"
  [quickstart]="dataset-fashion-mnist gnuplot-nox fonts-liberation"
  [test]="libgtest-dev libgmock-dev python3-pytest python3-h5py python3-xarray python3-netcdf4
    python3-pandas python3-scipy python3-cloudpickle python3-tqdm
    netcdf-bin strace qemu-user iproute2 dpkg-dev file"
  [ci]="slurm-wlm munge chromium chromium-driver python3-selenium clang-format-14 clang-tidy-16
    shellcheck mypy libopenblas0-openmp"
)

if ! command -v dpkg-query >/dev/null; then
  echo "This is not Debian or Ubuntu; going on with what is installed (see docs/clusters.md)." >&2
  exit 0
fi
missing=()
for group in "$@"; do
  for package in ${groups[$group]}; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
  done
done
((${#missing[@]} > 0)) || exit 0

echo "Installing: ${missing[*]}" >&2
as_root=()
((EUID == 0)) || as_root=(sudo)
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null

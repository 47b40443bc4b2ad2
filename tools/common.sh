# shellcheck shell=bash
# What the set-up scripts share. They run in the project's root.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit
PATH=$PWD/build/bin:$PATH

# build PRESET [CMAKE_OPTION...]
build() {
  # A compiler may take a gigabyte.
  local cores gigabytes
  cores=$(nproc)
  gigabytes=$(awk '/MemAvailable/ { print int($2 / 1e6) + 1 }' /proc/meminfo)
  cmake --preset "$@" --log-level=WARNING >/dev/null
  cmake --build --preset "$1" --parallel $((cores < gigabytes ? cores : gigabytes))
}

# sweep JOB.ini OPTION...: under mpirun, with a rank for each core up to eight.
sweep() {
  local ranks
  ranks=$(nproc)
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 \
    mpirun --oversubscribe --bind-to none -n $((ranks < 8 ? ranks : 8)) ddsweep run "$@"
}

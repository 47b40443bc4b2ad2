#!/bin/bash
# Builds ddsweep with its tests and runs them. Arguments go to CMake.
set -euo pipefail
# shellcheck source=tools/common.sh
source "$(dirname "$0")/common.sh"

tools/install-packages.sh build quickstart test
# Debian's Python has the modules just installed; another one earlier on the PATH may not.
python=python3
if /usr/bin/python3 -c 'import pytest, xarray' 2>/dev/null; then python=/usr/bin/python3; fi
build test -DDDSWEEP_PYTHON=$python "$@"
ctest --preset test --parallel "$(nproc)"

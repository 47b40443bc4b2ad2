#!/bin/bash
# Builds ddsweep, sweeps Fashion-MNIST and draws the double descent curve.
set -euo pipefail
# shellcheck source=tools/common.sh
source "$(dirname "$0")/common.sh"

tools/install-packages.sh build quickstart
build release
mkdir -p quickstart
sweep jobs/quickstart.ini --out quickstart/results.h5
ddtool plot quickstart/results.h5
ddtool plot quickstart/results.h5 --out quickstart/curve.png
ddtool report quickstart/results.h5 --out quickstart/report.html
echo "Open $PWD/quickstart/report.html, or look at $PWD/quickstart/curve.png"

#!/bin/bash
# Reproduces figures 6 to 11 of the paper, with their report, in reproduction/full.
# With --short, in reproduction/short: three seeds throughout, and 600 epochs instead of 6,000.
# It can be interrupted and run again.
set -euo pipefail
# shellcheck source=tools/common.sh
source "$(dirname "$0")/common.sh"

out=reproduction/full ridge=() network=()
case ${1-} in
  "") ;;
  --short) out=reproduction/short ridge=(--sweep.seed=0..2) network=(--network.epochs=600) ;;
  *) echo "usage: $0 [--short]" >&2; exit 2 ;;
esac

tools/install-packages.sh build quickstart
build release
ddsweep plan jobs/figure06.ini >/dev/null 2>&1 || ddtool fetch mnist
mkdir -p $out
for number in 06 07 08 09 10 11; do
  if [[ $number == 0[678] ]]; then options=("${ridge[@]}"); else options=("${network[@]}"); fi
  sweep jobs/figure$number.ini --out $out/figure$number.h5 "${options[@]}"
  for format in svg pdf; do ddtool plot $out/figure$number.h5 --out $out/figure$number.$format; done
done
ddtool claims $out/figure*.h5
ddtool report $out/figure*.h5 --out $out/report.html --title "Sa-Couto et al., figures 6 to 11"

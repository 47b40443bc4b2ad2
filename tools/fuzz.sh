#!/bin/bash
# Fuzzes each parser under the sanitizers, for 60 seconds or as many as are given.
# Needs Clang 16 or later with its runtime (Debian: clang-16 libclang-rt-16-dev); set CXX for another.
set -euo pipefail
# shellcheck source=tools/common.sh
source "$(dirname "$0")/common.sh"

CXX=${CXX:-clang++-16} build fuzz
for parser in idx npy job table libsvm; do
  mkdir -p build-fuzz/corpus/$parser
  # The small allowance makes the product refuse sizes that would exhaust the fuzzer.
  DDSWEEP_FUZZ=$parser SLURM_MEM_PER_NODE=50 build-fuzz/bin/parsers_fuzz -max_total_time="${1:-60}" \
    -max_len=1024 -artifact_prefix=build-fuzz/ -verbosity=0 -print_final_stats=1 \
    build-fuzz/corpus/$parser tests/fuzz/seeds/$parser
done

#!/usr/bin/env bash
# Usage: bench/cores/run.sh DESIGN [BENCH_OPTION...]
# Fetches and imports one design of prepare.sh, compares it with Verilator, and then benchmarks a
# stretch after its boot. Build taro-sim first.
#   BACKEND  auto by default
set -euo pipefail
here=$(dirname "$0")
build=$here/../../build
sim=${TARO_SIM:-$build/taro-sim}
design=${1:?name a design of prepare.sh, such as rocket}
common=("$build/cores/$design.json" --backend "${BACKEND:-auto}")

"$here/prepare.sh" "$build/cores" "$design"
"$sim" compare "${common[@]}" --lanes 1024 --sample 64 --cycles 10000
"$sim" bench "${common[@]}" --skip 2000 --cycles 8000 "${@:2}"

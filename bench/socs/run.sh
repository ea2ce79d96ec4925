#!/usr/bin/env bash
# Usage: run.sh [TARO_SIM_OPTION...]
# In a folder made by pack.sh: compares both SoCs with Verilator, then benchmarks them.
#   BACKEND  gpu by default
#   LANES    the lane counts to compare: "1 33 70001" by default; "" compares nothing
#   SAMPLE   how many lanes of each to compare, 1024 by default
#   BENCH    the lane counts to benchmark: 4096,65536,262144 by default; "" benchmarks nothing
#   OUT      where the JSON goes: the working folder by default
set -euo pipefail
here=$(dirname "$0")
bench=${BENCH-4096,65536,262144}
status=0

taro() {
  echo "== $*"
  "$here/taro-sim" "$1" "$here/$2.json" --model "$here/$2.$1" --backend "${BACKEND:-gpu}" \
    "${@:3}" 2>&1 || status=1
}

for soc in pico_soc vex_soc; do
  for lanes in ${LANES-1 33 70001}; do
    taro compare $soc --lanes "$lanes" --sample "${SAMPLE:-1024}" "$@"
  done
  [[ -z $bench ]] || taro bench $soc --lanes "$bench" --results "${OUT:-.}/$soc.bench.json" "$@"
done
exit $status

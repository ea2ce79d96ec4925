#!/usr/bin/env bash
# Usage: scripts/fuzz.sh [SECONDS [READER...]]
# Fuzzes each reader under ASan and UBSan until it has had SECONDS of CPU time (600), counting
# earlier runs. The counts, corpora and findings are kept in build/fuzz/work. With TARO_FUZZ_BUILT
# set, it builds nothing. Several copies may run at once. Exits with 1 if there are findings.
set -euo pipefail
# shellcheck source=scripts/deps.sh
source "$(dirname "$0")/deps.sh"

seconds=${1:-600}
readers=("${@:2}")
((${#readers[@]})) || readers=(design yosys tree tests results vcd hex elf scan message)
build=$root/build/fuzz
work=$build/work

if [[ -z ${TARO_FUZZ_BUILT:-} ]]; then
  need_system clang clang libclang-rt-dev llvm
  "$root/scripts/build.sh"
  cmake -S "$root" -B "$build" -G Ninja --log-level=WARNING -DTARO_FUZZ=ON -DCMAKE_BUILD_TYPE=Fuzz \
    -DCMAKE_C_COMPILER=clang -DCMAKE_CXX_COMPILER=clang++ -DCMAKE_C_FLAGS="-O1 -gline-tables-only \
-fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all" >&2
  cmake --build "$build" --target fuzzers >&2
fi

# Prints the executions and the whole CPU seconds so far.
totals() {
  awk '{ runs += $1; cpu += $2 + $3 } END { printf "%d %d\n", runs, cpu }' "$work/$1/turns"
}

# A turn lasts two minutes, or until the first finding. Adds "executions user system" to turns.
take_turn() {
  local home=$work/$1 TIMEFORMAT='%U %S' cpu
  cpu=$({ time "$build/tests/fuzz/fuzz_$1" "$home/corpus" -max_total_time=120 -timeout=60 \
    -len_control=0 -print_final_stats=1 -artifact_prefix="$home/findings/" &>"$home/log" || true; } 2>&1)
  echo "$(awk '/number_of_executed_units/ { n = $2 } END { print n + 0 }' "$home/log") $cpu" >>"$home/turns"
  local finding
  finding=$(sed -n 's/.*Test unit written to //p' "$home/log")
  [[ -z $finding ]] || cp "$home/log" "$finding.log"
}

for reader in "${readers[@]}"; do
  mkdir -p "$work/$reader"/{corpus,findings}
  touch "$work/$reader/turns"
  for seed in "$root/tests/fuzz/seeds/$reader"/*; do
    gzip -cdf "$seed" >"$work/$reader/corpus/$(basename "$seed" .gz)"
  done
done

# The reader that has had the least time goes next, unless another copy of this script has it.
next_turn() {
  local cpu reader
  while read -r _ cpu reader; do
    ((cpu < seconds)) || return 1
    { flock -n 3 && take_turn "$reader" </dev/null && return 0; } 3>"$work/$reader/lock"
  done < <(for reader in "${readers[@]}"; do echo "$(totals "$reader") $reader"; done | sort -nk2)
  return 1
}

cd "$root/tests/fuzz/files"
while next_turn; do :; done

status=0
for reader in "${readers[@]}"; do
  read -r runs cpu < <(totals "$reader")
  findings=$(find "$work/$reader/findings" -name '*.log' | wc -l)
  echo "$reader: $runs executions, $cpu CPU seconds, $findings findings"
  ((findings == 0)) || status=1
done
exit $status

#!/usr/bin/env bash
# Usage: bench/socs/pack.sh [FOLDER]
# Makes a folder, build/node by default, that compares and benchmarks both SoCs on a machine with
# neither Verilator nor this checkout: copy it there and run its run.sh. Build taro-sim first.
set -euo pipefail
here=$(dirname "$0")
build=$here/../../build
folder=${1:-$build/node}

"$here/prepare.sh" "$folder"
strip -o "$folder/taro-sim" "$build/taro-sim"
install -D -m 644 -t "$folder/lib" "$build"/lib/*
install "$here/run.sh" "$folder"
for soc in pico_soc vex_soc; do
  for command in compare bench; do
    "$build/taro-sim" $command "$folder/$soc.json" --save-model "$folder/$soc.$command"
  done
done
du -sh "$folder"

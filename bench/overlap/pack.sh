#!/usr/bin/env bash
# Usage: bench/overlap/pack.sh [FOLDER]
# Makes a folder, build/overlap by default, whose run.py measures how well a CPU testbench overlaps
# the GPU. It needs neither Verilator nor this checkout. Build everything first.
set -euo pipefail
# shellcheck source=scripts/deps.sh
source "$(dirname "$0")/../../scripts/deps.sh"
folder=$(realpath -m "${1:-$root/build/overlap}")

"$root/bench/socs/prepare.sh" --fetch
install -D -m 644 -t "$folder/lib" "$root"/build/lib/*
install -s -t "$folder" "$root/build/taro-sim" "$root/build/bench/overlap/overlap.so"
install -t "$folder" "$root/bench/overlap/run.py"

# vex_soc, with its interrupts brought out to a port.
sed -e 's/input rst,/& input [31:0] irq,/' \
  -e "s/timerInterrupt(1'b0)/timerInterrupt(irq[0])/" \
  -e "s/softwareInterrupt(1'b0)/softwareInterrupt(irq[1])/" \
  -e "s/externalInterruptArray(32'b0)/externalInterruptArray(irq)/" \
  "$root/bench/socs/vex_soc.v" >"$folder/vex_soc.v"
cd "$root/bench/socs"
"$root/build/taro-sim" import "$folder/vex_soc.v" \
  "$deps/vexriscv/pythondata_cpu_vexriscv/verilog/VexRiscv.v" --top vex_soc -Wno-lint \
  --reset rst=1:4 -o "$folder/design.json"

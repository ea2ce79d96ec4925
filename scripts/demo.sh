#!/usr/bin/env bash
# Usage: scripts/demo.sh [TARO_SIM_OPTION...]
# Builds taro-sim and runs the RISC-V example under many seeds: on the GPU if there is one, else on
# the CPU. Then it checks some of those seeds against Verilator.
set -euo pipefail
cd "$(dirname "$0")/.."
scripts/build.sh

show() {
  printf '\n$ %s\n' "$*" >&2
  "$@"
}

show build/taro-sim netlists/riscv/design.json --lanes 16384 "$@"
show build/taro-sim compare netlists/riscv/design.json --lanes 16384 --sample 64

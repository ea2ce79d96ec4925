#!/usr/bin/env bash
# Usage: bench/socs/prepare.sh [FOLDER [TARO_SIM]]
# Fetches the two cores from PyPI into .deps/, and imports both SoCs as FOLDER/pico_soc.json and
# FOLDER/vex_soc.json, and the first under a testbench as FOLDER/pico_timed.json, and with
# coverage points as pico_lines.json and pico_toggles.json. FOLDER is build/socs by default.
# With --fetch, it only fetches.
set -euo pipefail
# shellcheck source=scripts/deps.sh
source "$(dirname "$0")/../../scripts/deps.sh"

pico=$deps/picorv32/pythondata_cpu_picorv32/verilog/picorv32.v
vex=$deps/vexriscv/pythondata_cpu_vexriscv/verilog/VexRiscv.v
[[ -e $pico ]] || unpack_wheel pythondata-cpu-picorv32==1.0.post218 \
  c6d3e405a50c54f86a436a49cc24ea2f0c00d9cc07c96e7ee12e65736d75eabd "$deps/picorv32"
[[ -e $vex ]] || unpack_wheel pythondata-cpu-vexriscv==1.0.1.post407 \
  8fbdd9ee58ab2300343846e12a70e8f8f882eced13456c359a6b65a442ce0fbc "$deps/vexriscv"
[[ ${1:-} == --fetch ]] && exit

folder=$(realpath -m "${1:-$root/build/socs}")
sim=$(realpath "${2:-$root/build/taro-sim}")
mkdir -p "$folder"
cd "$root/bench/socs"

import() {
  "$sim" import "$1.v" "$(realpath --relative-to . "$2")" --top "$1" -Wno-lint \
    --reset rst=1:4 --set seed=seed --cycles 20000 -o "$folder/${3:-$1}.json" "${@:4}"
}

import pico_soc "$pico"
import pico_soc "$pico" pico_lines --cover line,user
import pico_soc "$pico" pico_toggles --cover line,toggle,user
import vex_soc "$vex"
"$sim" import pico_timed.v pico_soc.v "$(realpath --relative-to . "$pico")" --top pico_timed \
  -Wno-lint --set seed=seed -o "$folder/pico_timed.json"

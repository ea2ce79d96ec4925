#!/usr/bin/env bash
# Usage: bench/cores/prepare.sh FOLDER|--fetch [DESIGN...] [-- OPTION...]
# Fetches the cores from PyPI into .deps/, and imports each design, or all, as FOLDER/DESIGN.json.
# The designs of ../harness, such as ibex_pins, are imported only if they are named.
# With --fetch, it only fetches. TARO_SIM names another program than build/taro-sim.
# Words after `--` go to each import, after its own.
set -euo pipefail
# shellcheck source=scripts/deps.sh
source "$(dirname "$0")/../../scripts/deps.sh"

designs=(testbench_ez ibex ibex_fast cv32e40p cv32e40p_latches cv32e40p_pulp rocket)
harnesses=(pico_pins ibex_pins rocket_pins)
pico=$deps/picorv32/pythondata_cpu_picorv32/verilog
ibex=$deps/ibex/pythondata_cpu_ibex/system_verilog
cv32=$deps/cv32e40p/pythondata_cpu_cv32e40p/system_verilog
rocket=$deps/rocket/pythondata_cpu_rocket/verilog

# Fetches the core of that design, unless it is there.
fetch() {
  case $1 in
    testbench_ez | pico_pins) "$root/bench/socs/prepare.sh" --fetch ;;
    ibex*) [[ -e $ibex ]] || unpack_wheel pythondata-cpu-ibex==0.0.post2937 \
      bcb32ffccc75097248a11b3e52031eca92d21c6c6161a29151c8c79d6157e1c9 "$deps/ibex" ;;
    cv32e40p*) [[ -e $cv32 ]] || unpack_wheel pythondata-cpu-cv32e40p==1.0.1.post1909 \
      424a04b65d854903ada62feb94a78346e60dc84c5487ed1f32405666eee6f8c3 "$deps/cv32e40p" ;;
    rocket*) [[ -e $rocket ]] || unpack_wheel pythondata-cpu-rocket==0.0.post7146 \
      5954f2bde8e63e43fe4cbc64649687623b64f849d37b4b0d26b07228127bd592 "$deps/rocket" ;;
  esac
}

import() { "$sim" import "$@" -Wno-lint -Wno-UNOPTFLAT -o "$folder/$design.json" "${options[@]}"; }

import_soc() {
  import "${@:2}" sort_memory.v "$1.sv" --top "$1" --reset rst=1:4 --set seed=seed --cycles 10000
}

# import_pins CORE [OPTION...]
import_pins() {
  import "${@:2}" "../harness/$1_pins.sv" ../harness/harness.cpp --top pins -CFLAGS "-D${1^^}"
}

# import_ibex IMPORT NAME [OPTION...]
import_ibex() {
  local ip=$ibex/vendor/lowrisc_ip wrappers=$ibex/dv/uvm/core_ibex/common/prim
  "${@:1:2}" "$wrappers/prim_pkg.sv" "$ip"/ip/prim/rtl/prim_{ram_1p,secded,cipher,count,mubi,util}_pkg.sv \
    "$ibex/rtl/ibex_pkg.sv" -y "$ibex/rtl" -y "$wrappers" -y "$ip/ip/prim/rtl" \
    -y "$ip/ip/prim_generic/rtl" "-I$ip/dv/sv/dv_utils" "${@:3}"
}

# import_cv32e40p REGISTER_FILE [OPTION...]
import_cv32e40p() {
  import_soc cv32e40p_soc "$cv32"/rtl/include/*_pkg.sv "$cv32/bhv/cv32e40p_sim_clock_gate.sv" \
    "$cv32/rtl/cv32e40p_register_file_$1.sv" -y "$cv32/rtl" "${@:2}"
}

# import_rocket IMPORT [OPTION...]
import_rocket() {
  local system=$rocket/generated-src/freechips.rocketchip.system.LitexFullConfig
  "$@" "$system.v" "$system.behav_srams.v" -y "$rocket/vsrc" -DSYNTHESIS
}

usage() {
  say "usage: $0 FOLDER|--fetch [DESIGN...] [-- OPTION...]; the designs are ${designs[*]}"
  exit 2
}

words=("$@") options=()
for i in "${!words[@]}"; do
  [[ ${words[i]} == -- ]] || continue
  options=("${words[@]:i+1}")
  set -- "${words[@]:0:i}"
  break
done

(($#)) || usage
for design in "${@:2}"; do
  [[ " ${designs[*]} ${harnesses[*]} " == *" $design "* ]] || usage
done
(($# > 1)) && designs=("${@:2}")
for design in "${designs[@]}"; do fetch "$design"; done
[[ $1 == --fetch ]] && exit

folder=$(realpath -m "$1")
sim=$(realpath "${TARO_SIM:-$root/build/taro-sim}")
mkdir -p "$folder"
cd "$root/bench/cores"

for design in "${designs[@]}"; do
  case $design in
    testbench_ez) import "$pico"/{testbench_ez,picorv32}.v --top testbench ;;
    ibex) import_ibex import_soc ibex_soc ;;
    ibex_fast) import_ibex import_soc ibex_soc "-GFAST=1'b1" ;;
    cv32e40p) import_cv32e40p ff ;;
    cv32e40p_latches) import_cv32e40p latch ;;
    cv32e40p_pulp) import_cv32e40p ff -GPULP=1 ;;
    rocket)
      import_rocket import axi_port.sv rocket_soc.sv --top rocket_soc --reset rst=1:10 \
        --set seed=seed --cycles 20000
      ;;
    pico_pins) import_pins pico "$pico/picorv32.v" ;;
    ibex_pins) import_ibex import_pins ibex ;;
    rocket_pins) import_rocket import_pins rocket ;;
  esac
done

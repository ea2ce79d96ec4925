#!/usr/bin/env bash
# Usage: netlists/regenerate.sh [TARO_SIM]
# Imports each example again, into the design.json beside its sources.
set -euo pipefail
here=$(dirname "$0")
sim=$(realpath "${1:-$here/../build/taro-sim}")

import() (
  cd "$here/$1"
  "$sim" import "${@:2}" -o design.json
)

import lfsr lfsr.v --top lfsr --reset rst=1:1 --set seed=seed --cycles 1000
import fifo fifo.sv --top fifo_tb --reset rst=1:2
import riscv soc.sv core.sv --top soc --reset rst=1:2 --set seed=seed
import speck speck.sv --top speck --reset rst=1:2 --set bug=0 --cycles 1000
import stores stores.sv --top stores_tb --reset rst=1:2 --cover line,toggle,user
import redundant redundant.sv --top redundant --reset rst=1:1 --cycles 100

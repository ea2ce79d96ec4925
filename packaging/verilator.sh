#!/bin/sh
# Runs the copy of Verilator that is installed with taro-sim, wherever that has been moved.
VERILATOR_ROOT=$(CDPATH='' cd -- "${0%/*}/.." && pwd -P) || exit
export VERILATOR_ROOT
# Verilator recurses as deeply as a design's expressions nest.
# shellcheck disable=SC3045 # dash, bash and BusyBox all have -s
ulimit -s unlimited 2>/dev/null
exec "$VERILATOR_ROOT/bin/verilator_bin" "$@"

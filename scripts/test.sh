#!/usr/bin/env bash
# Usage: scripts/test.sh [CTEST_OPTION...]
# Installs what is missing, builds everything and runs the tests. Those that need a GPU are
# reported as skipped where there is none, unless TARO_REQUIRE_GPU=1. One that is broken fails them.
set -euo pipefail
# shellcheck source=scripts/deps.sh
source "$(dirname "$0")/deps.sh"

TARO_TARGET=all "$root/scripts/build.sh"
"$root/bench/socs/prepare.sh" --fetch
"$root/bench/cores/prepare.sh" --fetch ibex cv32e40p
need_packages python3-junitparser chromium-headless-shell z3
need_module numpy 2.2.6
export TARO_VERILATOR=$deps/verilator/bin/verilator
ctest --test-dir "$root/build" --parallel "$(nproc)" --output-on-failure --no-tests=error "$@"

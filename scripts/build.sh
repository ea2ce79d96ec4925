#!/usr/bin/env bash
# Usage: scripts/build.sh [CMAKE_OPTION...]
# Installs what is missing and builds build/taro-sim, with all that `cmake --install` takes.
# TARO_TARGET names another target, such as all.
set -euo pipefail
# shellcheck source=scripts/deps.sh
source "$(dirname "$0")/deps.sh"

need_system cc build-essential
need_system g++ build-essential
need_system python3 python3 ca-certificates
need_program cmake cmake
need_program ninja ninja-build
need_packages libboost-context-dev libcjson-dev libcmocka-dev libdeflate-dev libelf-dev \
  libgmp-dev liblz4-dev libstb-dev libxxhash-dev libyajl-dev picosat zlib1g-dev
need_verilator

generator=()
[[ -e $root/build/CMakeCache.txt ]] || generator=(-G Ninja)
cmake -S "$root" -B "$root/build" "${generator[@]}" --log-level=WARNING "$@" >&2
cmake --build "$root/build" --parallel "$(nproc)" --target "${TARO_TARGET:-installable}" >&2

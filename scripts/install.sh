#!/usr/bin/env bash
# Usage: scripts/install.sh [PREFIX]
# Builds taro-sim and installs it under PREFIX, ~/.local by default. It then needs no checkout.
set -euo pipefail
# shellcheck source=scripts/deps.sh
source "$(dirname "$0")/deps.sh"

prefix=$(realpath -m "${1:-$HOME/.local}")
"$root/scripts/build.sh"
cmake --install "$root/build" --prefix "$prefix" --strip >/dev/null
say "installed $prefix/bin/taro-sim"
[[ :$PATH: == *:"$prefix/bin":* ]] || say "now put $prefix/bin on PATH"

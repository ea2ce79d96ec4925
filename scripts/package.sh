#!/usr/bin/env bash
# Usage: scripts/package.sh [CPACK_OPTION...]
# Builds taro-sim, and packs it as a .deb and a .tar.gz in build/packages. -G TGZ makes only that.
set -euo pipefail
# shellcheck source=scripts/deps.sh
source "$(dirname "$0")/deps.sh"

need_system file file
"$root/scripts/build.sh"
cpack --config "$root/build/CPackConfig.cmake" -B "$root/build/packages" "$@"

#!/usr/bin/env bash
# Installs the benchmark's peers into .deps/: Boost.Fiber from Debian, Taskflow from conda-forge.
# The next run of scripts/build.sh finds them.
set -euo pipefail
# shellcheck source=scripts/deps.sh
source "$(dirname "$0")/../../scripts/deps.sh"

need_packages libboost-fiber-dev
[[ -e $deps/taskflow/include/taskflow/taskflow.hpp ]] && exit
for client in micromamba mamba conda; do
  have "$client" || continue
  "$client" create --yes --quiet --prefix "$deps/taskflow" --override-channels \
    --channel conda-forge taskflow=4.0.0
  exit
done
say "leaving Taskflow out of the benchmark: it needs micromamba, mamba or conda"

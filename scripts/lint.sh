#!/usr/bin/env bash
# Usage: scripts/lint.sh [FILE...]
# Checks the given files, or all that git does not ignore: clang-format, clang-tidy, shellcheck,
# ruff and mypy. It needs a configured build/, for the compile commands.
set -euo pipefail
# shellcheck source=scripts/deps.sh
source "$(dirname "$0")/deps.sh"
cd "$root"

files=("$@")
((${#files[@]})) || mapfile -t files < <(git ls-files --cached --others --exclude-standard)

status=0

# check PATTERN COMMAND...: runs the command on the files whose path matches, if there are any.
check() {
  local pattern=$1 matches
  shift
  mapfile -t matches < <(printf '%s\n' "${files[@]}" | grep -P "$pattern")
  ((${#matches[@]})) || return 0
  say "$1: ${#matches[@]} files"
  "$@" "${matches[@]}" || status=1
}

# shellcheck disable=SC2317 # these are called through check
{
  format() {
    need_system clang-format clang-format
    clang-format --dry-run --Werror "$@"
  }

  # A source that the build does not compile, such as firmware, is skipped.
  tidy() {
    need_system clang-tidy clang-tidy
    [[ -e build/compile_commands.json ]] || die "run scripts/build.sh first"
    local file
    for file; do
      if grep -qF "\"file\": \"$root/$file\"" build/compile_commands.json; then echo "$file"; fi
    done | xargs -r -d '\n' -n 1 -P "$(nproc)" clang-tidy --quiet -p build 2>&1 |
      { grep -v ' generated\.$' || true; }
  }

  # The harness is compiled at run time, against Verilator's headers.
  tidy_harness() {
    need_system clang-tidy clang-tidy
    need_verilator
    local headers
    headers=$("$deps/verilator/bin/verilator" --getenv VERILATOR_ROOT)/include
    clang-tidy --quiet "$@" -- -std=gnu++17 -Wall -Wextra -I. -Isim/dpi -isystem "$headers" \
      -isystem "$headers/vltstd" 2>&1 | { grep -v ' generated\.$' || true; }
  }

  shell() {
    need_program shellcheck shellcheck
    shellcheck --external-sources "$@"
  }

  python_tool() {
    need_python ruff==0.17.8 mypy==2.5.0
    python3 -m "$@"
  }
  ruff() { python_tool ruff check --quiet "$@" && python_tool ruff format --quiet --diff "$@"; }
  # One at a time, since scripts in different folders have the same name.
  mypy() {
    local script failed=0
    need_module numpy 2.2.6
    for script; do python_tool mypy --strict --no-error-summary "$script" || failed=1; done
    return "$failed"
  }
}

check '\.(c|h|cpp|hpp|cu|cuh|inc)$' format
check '\.(ba)?sh$|^\.ci/run$' shell
check '\.py$' ruff
check '^(?!tests/).*\.py$' mypy
check '\.(c|cpp)$' tidy
check '^sim/verilator/.*\.cpp$' tidy_harness
exit $status

#!/usr/bin/env bash
# Usage: packaging/manual.sh TARO_SIM OUTPUT
# Writes the man page: taro-sim.1.in, with the commands and options that --help lists.
set -euo pipefail
sim=$1
usage=$("$sim" --help)
version=$("$sim" --version)

roff() { sed -e 's/\\/\\e/g' -e 's/-/\\-/g'; }

# Lines of --help on standard input become tagged paragraphs.
options() { roff | sed -nE 's/^  ((\\-., )?\\-[^ ]+)( [^ ]+)?  +(.*)/.TP\n\\fB\1\\fI\3\\fR\n\\\&\4/p'; }

commands() { roff <<<"$usage" | sed -nE 's/^  (taro.*)/.TP\n\\fB\1\\fR/p; s/^      //p'; }

own_options() {
  local command own
  while read -r command; do
    own=$("$sim" "$command" --help | { grep -vxFe "$usage" || true; } | options)
    [[ -z $own ]] || printf '.SS "Also for %s"\n%s\n' "$command" "$own"
  done < <(sed -nE 's/^  taro-sim ([a-z]+).*/\1/p' <<<"$usage")
}

page=$(while IFS= read -r line; do
  case $line in
  @COMMANDS@) commands ;;
  @OPTIONS@) options <<<"$usage" ;;
  @OWN_OPTIONS@) own_options ;;
  *) printf '%s\n' "${line//@VERSION@/$version}" ;;
  esac
done <"$(dirname "$0")/taro-sim.1.in")
printf '%s\n' "$page" >"$2"

#!/usr/bin/env bash
# Usage: scripts/slurm.sh [--coverage] [--SBATCH_OPTION=VALUE...] SHARDS FOLDER TARO_SIM [faults|mutants] DESIGN [OPTION...]
# Submits a run or a campaign as a Slurm job array, and a job that then merges FOLDER/shard-I.json
# into FOLDER/results.json and report.html. A run also gets junit.xml and, with --coverage,
# coverage.dat. Prints the two jobs' numbers.
# The same command again goes on with whatever was left unfinished.
#
# sbatch runs this same file, with --shard or --merge first. Every word reaches it as an argument,
# and no shell reads one.
set -euo pipefail

# run_shard COVERAGE SHARDS FOLDER COMMAND...
run_shard() {
  local stem=$3/shard-$SLURM_ARRAY_TASK_ID
  exec "${@:4}" --shard "$SLURM_ARRAY_TASK_ID/$2" --resume --results "$stem.json" \
    ${1:+--coverage "$stem.dat"}
}

# run_merge COVERAGE SHARDS FOLDER TARO_SIM JUNIT
run_merge() {
  local shard found=()
  for ((shard = 0; shard < $2; shard++)); do
    if [[ -e $3/shard-$shard.json ]] && (($(date -r "$3/shard-$shard.json" +%s) > 0)); then
      found+=("$3/shard-$shard.json")
    fi
  done
  exec "$4" merge "${found[@]}" --results "$3/results.json" --html "$3/report.html" \
    ${5:+--junit "$3/junit.xml"} ${1:+--coverage "$3/coverage.dat"}
}

submit() {
  local coverage='' for_shards=() for_merge=()
  while (($# > 0)); do
    case $1 in
    --coverage) coverage=1 ;;
    --gres* | --gpus* | --*-per-gpu*) for_shards+=("$1") ;;
    --?*) for_shards+=("$1") for_merge+=("$1") ;;
    *) break ;;
    esac
    shift
  done
  if (($# < 4)) || [[ ! $1 =~ ^[1-9][0-9]*$ ]]; then
    sed -n '2,6s/^# //p' "$0" >&2
    exit 2
  fi
  local shards=$1 junit=1 folder logs array merge
  [[ $4 != faults && $4 != mutants ]] || junit=''
  if [[ $coverage && ! $junit ]]; then
    echo "slurm.sh: $4 takes no --coverage" >&2
    exit 2
  fi
  mkdir -p -- "$2"
  folder=$(realpath -- "$2")
  logs=${folder//%/%%}
  # An earlier night's reports must not pass for this one's. Its shards' results stay, for --resume,
  # but are dated 1970. A shard renews the date if they still hold, and the merge takes no others.
  rm -f "$folder"/{results.json,report.html,junit.xml,coverage.dat}
  touch --no-create --date=@0 "$folder"/shard-*.json
  array=$(sbatch --parsable --job-name=taro-sim --output="$logs/shard-%a.log" "${for_shards[@]}" \
    --array="0-$((shards - 1))" "$0" --shard "$coverage" "$shards" "$folder" "${@:3}")
  merge=$(sbatch --parsable --job-name=taro-merge --output="$logs/merge.log" "${for_merge[@]}" \
    --dependency="afterany:${array%%;*}" "$0" --merge "$coverage" "$shards" "$folder" "$3" "$junit")
  echo "${array%%;*} ${merge%%;*}"
}

case ${1:-} in
--shard) run_shard "${@:2}" ;;
--merge) run_merge "${@:2}" ;;
*) submit "$@" ;;
esac

# shellcheck shell=bash
# Bash completion for taro-sim. Commands, options and their values come from --help.

_taro_sim() {
  local program=${1/#\~\//$HOME/} word=$2 previous=$3 command='' help choices='' value=''
  # Bash splits --option=value into three words.
  [[ $word == = ]] && word=''
  [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
  ((COMP_CWORD > 1)) && command=${COMP_WORDS[1]}
  help=$("$program" ${command:+"$command"} --help 2>/dev/null) || return 0
  COMPREPLY=()

  local takes_value=$'\n'"  (-., )?$previous(, --[^ ]+)? ([^ ]+)  "
  [[ $previous =~ ^--?[a-z-]+$ && $help =~ $takes_value ]] && value=${BASH_REMATCH[3]}
  [[ $previous == -y ]] && value=DIR
  [[ $previous == --x-assign || $previous == --x-initial ]] && value='0|fast|unique'
  case $value in
  *\|*) choices=${value//|/ } ;;
  DIR)
    compopt -o dirnames 2>/dev/null
    return 0
    ;;
  *FILE* | *GLOB*BASE* | LIB.so | RESULTS) ;;
  ?*) return 0 ;;
  *)
    if [[ $word == -* ]]; then
      choices="--help --version $(sed -nE 's/^  (-., )?(--[^ ]+).*/\2/p' <<<"$help")"
      # --help does not list Verilator's options. These are the ones that shape a design.
      [[ $help == *--verilator-arg* ]] && choices+=" -f -F -v -y --language --no-assert --no-timing
        --relative-includes --timescale --timescale-override --x-assign --x-initial"
    elif ((COMP_CWORD == 1)); then
      mapfile -t COMPREPLY < <(compgen -f -- "$word")
      compopt -o filenames 2>/dev/null
      choices=$(sed -nE 's/^  taro-sim ([a-z]+).*/\1/p' <<<"$help")
    fi
    ;;
  esac
  [[ $choices ]] || compopt -o default 2>/dev/null
  mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -F _taro_sim taro-sim

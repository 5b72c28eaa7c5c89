# shellcheck shell=bash
# Completion for bash. Commands, flags and operators are read from the program, so they cannot go out of date.
# Where nothing is offered, bash completes file names.

_augmill() {
  local program=${1/#\~\//$HOME/} word=$2 previous=$3 command=${COMP_WORDS[1]} help choices='' preset
  local arguments=()
  ((COMP_CWORD == 1)) || arguments=("$command")
  help=$("$program" "${arguments[@]}" --help 2>/dev/null)

  if [[ $word == -* ]]; then
    choices=$(sed -En 's/^  (-.,)?(--[a-z-]+).*/\2/p' <<<"$help")
  elif ((COMP_CWORD == 1)); then
    choices=$(sed -En '/^Commands:/,/^$/s/^  ([a-z]+) .*/\1/p' <<<"$help")
  elif [[ $previous == --labels || $previous == --to ]]; then
    choices=$(sed -En "s/[,.]| or |Convert to|Read the labels as/ /g; s/^  $previous FORMAT//p" <<<"$help")
  elif [[ $previous == --augment ]]; then
    choices='train all'
  elif [[ $previous == --device ]]; then
    choices='cpu ascend'
  elif [[ $previous == ops ]]; then
    choices=$("$program" ops | sed -En 's/^  ([a-z0-9_]+)  .*/\1/p')
  elif [[ $previous == "$command" && $help == *'[OPTIONS] RECIPE'* ]]; then
    for preset in "$(dirname "$(realpath "$(command -v "$program")")")"/../{share/augmill/,}configs/*.json; do
      [[ ! -f $preset || $preset == *.schema.json ]] || choices+=" $(basename "$preset" .json)"
    done
  fi

  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
  if [[ $previous == "$command" && $help == *'[OPTIONS] RECIPE'* && ${#COMPREPLY[@]} -gt 0 ]]; then
    compopt -o filenames 2>/dev/null
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$word")
  fi
}

complete -o default -F _augmill augmill

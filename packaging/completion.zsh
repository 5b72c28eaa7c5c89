#compdef augmill
# Completion for zsh. Commands, flags and operators are read from the program, so they cannot go out of date.

local program=${~words[1]} help line
local -a choices specs match mbegin mend

if ((CURRENT == 2)); then
  choices=(${(f)"$($program --help | sed -En '/^Commands:/,/^$/s/^  ([a-z]+) +/\1:/p')"})
  [[ $PREFIX == -* ]] && choices=(--help --version)
  _describe command choices
  return
fi

shift words
((CURRENT--))
help=$($program $words[1] --help 2>/dev/null) || return

for line in ${(f)help}; do
  [[ $line =~ '^  ((-.),)?(--[a-z-]+)( ([A-Z/=]+)([[][:a-z]+]| |$))?(.*)' ]] || continue
  local flags=($match[2] $match[3]) value=$match[5] text=${${match[7]##*  }//[\[\]]}
  case $value in
    '') ;;
    FILE | PATH) value=":${value}:_files" ;;
    DIR) value=":${value}:_files -/" ;;
    *) value=":${value}: " ;;
  esac
  case $flags[-1] in
    --labels | --to) value=":FORMAT:(${text//(,|.| or|Convert to |Read the labels as )})" ;;
    --augment) value=':WHICH:(train all)' ;;
    --device) value=':NAME:(cpu ascend)' ;;
  esac
  specs+=('*'${^flags}"[$text]$value")
done

if [[ $help == *'[OPTIONS] RECIPE'* ]]; then
  choices=(${program:c:A:h:h}/{share/augmill/,}configs/*.json(N:t:r))
  choices=(${choices:#*.schema})
  specs+=("1:RECIPE:{_alternative 'presets:preset:($choices)' files:file:_files}")
elif [[ $words[1] == ops ]]; then
  choices=($($program ops | sed -En 's/^  ([a-z0-9_]+)  .*/\1/p'))
  specs+=("1:NAME:($choices)")
fi
_arguments -S $specs '*:file:_files'

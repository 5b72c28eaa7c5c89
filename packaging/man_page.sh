#!/bin/sh
# Writes the man page from the program's own --help, so that the two cannot differ.
#
#   man_page.sh FILE [EMULATOR...] PROGRAM
set -eu
file=$1
shift

# A row of a table becomes a tagged paragraph. Examples keep their lines.
to_roff() {
  awk '
    function roff(text) { gsub(/\\/, "\\e", text); gsub(/-/, "\\-", text); return "\\&" text }
    NR == 1 { print roff($0) "."; next }
    /^$/ { heading = ""; print ".PP"; next }
    /^Usage: / { print ".PP\n.B " roff(substr($0, 8)); next }
    /^[A-Z][a-z ]*:$/ { heading = $0; print ".PP\n" roff($0); next }
    !sub(/^  /, "") { print roff($0); next }
    heading ~ /^Example/ { print ".RS 2\n.EX\n" roff($0) "\n.EE\n.RE"; next }
    sub(/^ +/, "") { print roff($0); next }
    {
      gap = index($0 "  ", "  ")
      print ".TP\n.B " roff(substr($0, 1, gap - 1))
      $0 = substr($0, gap)
      if (sub(/^ +/, "")) print roff($0)
    }'
}

version=$("$@" --version)
overview=$("$@" --help)
{
  printf '%s\n' ".TH AUGMILL 1 \"\" \"$version\"" .nh '.ad l' '.SH NAME' 'augmill \- augment image datasets in batch'
  echo .SH DESCRIPTION
  printf '%s\n' "$overview" | sed '1s/\.$//' | to_roff
  for command in $(printf '%s\n' "$overview" | sed -n '/^Commands:/,/^$/s/^  \([a-z][a-z]*\) .*/\1/p'); do
    help=$("$@" "$command" --help)
    echo ".SH \"augmill $command\""
    printf '%s\n' "$help" | to_roff
  done
  cat <<'END'
.SH ENVIRONMENT
.TP
.B ASCEND_HOME_PATH
The CANN installation that Ascend devices use.
.TP
.B NO_COLOR
If set, messages have no colour.
.SH FILES
Under the prefix that augmill is installed in:
.TP
.I share/augmill/configs/
The presets, and the JSON Schema of recipes.
.TP
.I share/doc/augmill/
The manual.
END
} >"$file"

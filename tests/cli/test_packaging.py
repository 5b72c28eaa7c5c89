"""The man page and the shell completions, against the program's --help."""

import json
import os
import re
import shutil
import subprocess

import pytest
from conftest import ROOT

COMMANDS = ["run", "convert", "inspect", "preview", "check", "ops", "schema", "import", "replay", "merge", "devices"]

BASH = """
source "$0/completion.bash"
IFS=' ' read -ra COMP_WORDS <<<"$1"
[[ $1 != *' ' ]] || COMP_WORDS+=('')
COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
_augmill "${COMP_WORDS[0]}" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
printf '%s\\n' "${COMPREPLY[@]}"
"""

# zsh completes only in its line editor, so this types into one, with every match inserted.
ZSH = """
cp $0/completion.zsh .zsh/_augmill
print -r 'fpath=($PWD/.zsh $fpath); autoload compinit; compinit -u -D
zle -C everything complete-word _generic
zstyle ":completion:everything:*" completer _all_matches _complete
zstyle ":completion:everything:*" insert true
finish() { print -r -- $BUFFER >.zsh/line; exit }; zle -N finish
bindkey "^I" everything "^B" finish; PS1=ready' >.zsh/.zshrc
zmodload zsh/zpty
zpty editor ZDOTDIR=.zsh zsh -d -i
zpty -r editor _ '*ready*'
zpty -w -n editor $1$'\\t\\C-B'
zpty -r editor >/dev/null
line=$(<.zsh/line)
print -rl -- ${=line#${1% *} }
"""


@pytest.fixture(params=["bash", "zsh"])
def complete(request, program, tmp_path):
    shell = request.param
    if not shutil.which(shell):
        pytest.skip(f"there is no {shell}")
    (tmp_path / ".zsh").mkdir()
    environment = {**os.environ, "PATH": f"{program.parent}:{os.environ['PATH']}", "TERM": "dumb"}

    def offered(line):
        command = [shell, "-c", {"bash": BASH, "zsh": ZSH}[shell], ROOT / "packaging", line]
        return set(subprocess.check_output(command, cwd=tmp_path, env=environment, text=True, timeout=60).split())

    return offered


def flags_in(help_text):
    return set(re.findall(r"^ +(?:-\w, *)?(--[\w-]+)", help_text, re.MULTILINE))


def test_commands_complete(complete):
    assert complete("augmill ") == set(COMMANDS)


@pytest.mark.parametrize("command", ["run", "inspect", "preview", "replay"])
def test_flags_complete(augmill, complete, command):
    assert complete(f"augmill {command} --") == flags_in(augmill(command, "--help").stdout)


def test_a_recipe_completes_to_presets_and_files(complete, tmp_path):
    (tmp_path / "draft.json").touch()
    assert complete("augmill run d") == {"deep", "detection", "documents", "draft.json"}
    assert complete("augmill check re") == {"resize"}


def test_values_complete(augmill, complete):
    assert complete("augmill run --labels ") > {"auto", "yolo", "yolo-obb", "coco", "voc", "none"}
    assert complete("augmill convert --to ") == complete("augmill run --labels ") - {"auto", "none"}
    assert complete("augmill run --augment ") == {"train", "all"}
    assert complete("augmill run --pair a=b --augment ") == {"train", "all"}
    definitions = json.loads(augmill("schema").stdout)["definitions"]
    assert complete("augmill ops ") == {name for name, entry in definitions.items() if "examples" in entry}


def test_the_man_page_has_every_word_of_the_help(augmill, program):
    page = (program.parent / "augmill.1").read_text().replace("\\&", "").replace("\\-", "-")
    for command in COMMANDS:
        section = page.split(f'.SH "augmill {command}"\n')[1].split("\n.SH ")[0]
        words = re.sub(r"^\.(RS 2|\w+)", "", section, flags=re.MULTILINE).split()
        expected = augmill(command, "--help").stdout.replace("\n", ".\n", 1).replace("Usage:", "")
        assert words == expected.split()


@pytest.mark.parametrize(("wanted", "found"), [("1.0", True), ("1.1", True), ("2.0", True), ("2.1", False)])
def test_find_package_takes_a_later_major_version(augmill, program, tmp_path, wanted, found):
    built = (program.parent / "packaging/augmill-config-version.cmake").read_text()
    version = augmill("--version").stdout.split()[1]
    (tmp_path / "augmill-config-version.cmake").write_text(built.replace(version, "2.0.0"))
    (tmp_path / "augmill-config.cmake").touch()
    (tmp_path / "find.cmake").write_text(f'find_package(augmill {wanted} REQUIRED PATHS "{tmp_path}" NO_DEFAULT_PATH)')
    done = subprocess.run(["cmake", "-P", tmp_path / "find.cmake"], capture_output=True, text=True, check=False)
    assert (done.returncode == 0) == found, done.stderr

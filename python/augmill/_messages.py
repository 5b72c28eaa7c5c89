"""The library's messages name the program's flags. Python has arguments in their place."""

import re

FLAGS = (
    "annotations|box-format|dry-run|file-column|group-column|ignore-column|ignore|image-suffix|images|jobs|"
    "label-column|labels-in-stored-frame|labels|mask-suffix|masks|max-memory|max-pixels|no-prune|overwrite|pair|"
    "prune|shard|tar-size|to|voc-zero-based"
)
SWITCHES = {"dry-run", "labels-in-stored-frame", "overwrite", "prune", "voc-zero-based"}
# A word after a flag is its value, unless it continues the sentence.
PROSE = (
    "a|an|and|as|can|cannot|does|for|gives|has|if|in|is|must|names|needs|one|only|or|raises|says|sets|takes|the|to|with"
)
FLAG = re.compile(
    rf"(?<![^\s(`])--(?P<flag>{FLAGS})(?![\w/-]|\.\w)"
    rf"(?: (?:'(?P<quoted>[^']*)'|(?!(?:{PROSE})\b(?![/.]\w))(?P<word>\w\S*?)(?=[.,;:)`]*(?:\s|$))))?"
)
PLACE = re.compile(r"(?<![^\s(])(INPUT|OUTPUT)(?=s?(?:'s)?[.,;)]?(?:\s|$))")


def as_argument(found: re.Match[str]) -> str:
    flag, value = found["flag"], found["quoted"] or found["word"]
    name = {"ignore-column": "ignore_columns", "pair": "pairs"}.get(flag, flag.replace("-", "_"))
    if flag in SWITCHES or flag == "no-prune":
        return ("prune=False" if flag == "no-prune" else f"{name}=True") + found[0][len(flag) + 2 :]
    if value is None:
        return f"`{name}`"
    if flag == "pair":
        return f"pairs={dict([value.partition('=')[::2]])!r}"
    return f"{name}={value if value.isdigit() else repr([value] if name.startswith('ignore') else value)}"


def as_place(found: re.Match[str]) -> str:
    starts_sentence = found.string[: found.start()].endswith((". ", "\n  "))
    return f"{'The' if starts_sentence else 'the'} {found[1].lower()}"


def in_python_terms(message: str) -> str:
    return PLACE.sub(as_place, FLAG.sub(as_argument, message))

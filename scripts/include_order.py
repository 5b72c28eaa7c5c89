#!/usr/bin/env python3
"""Checks that the folders of the library include each other in one direction only. Run it from the project's top.

usage: include_order.py FILE...
"""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

# The folders of lib/src, from the bottom. Each may include itself, the public headers and those in lower rows.
ROWS = [
    ["util"],
    ["plan", "storage"],
    ["image"],
    ["codec", "annotation"],
    ["cpu", "ops"],
    ["device", "recipe"],
    ["ascend", "dataset"],
    ["pipeline"],
    ["batch", "preview"],
    ["inspect", "loader"],
    ["api"],
]
PUBLIC, SOURCES, APP = Path("lib/include"), Path("lib/src"), Path("app")

ALLOWED = {PUBLIC: {PUBLIC}, APP: {APP, PUBLIC, SOURCES / "util"}} | {
    SOURCES / name: {PUBLIC, SOURCES / name, *(SOURCES / lower for below in ROWS[:height] for lower in below)}
    for height, row in enumerate(ROWS)
    for name in row
}


def folder_of(file: Path) -> Path:
    return next((top for top in (PUBLIC, APP) if file.is_relative_to(top)), Path(*file.parts[:3]))


def includes(file: Path) -> Iterator[tuple[int, Path]]:
    """The project's own headers that the file includes, with the line of each."""
    for number, line in enumerate(file.read_text().splitlines(), 1):
        if found := re.match(r'\s*#\s*include\s*["<]([^">]+)', line):
            places = (Path(os.path.normpath(root / found[1])) for root in (file.parent, PUBLIC, SOURCES, APP))
            if header := next(filter(Path.is_file, places), None):
                yield number, header


def violations(file: Path) -> Iterator[str]:
    folder = folder_of(file)
    if folder not in ALLOWED:
        yield f"{file}: {folder} is in no row of scripts/include_order.py"
        return
    for number, header in includes(file):
        if folder_of(header) not in ALLOWED[folder]:
            yield f"{file}:{number}: {folder} may not include {header}"


if __name__ == "__main__":
    sys.exit("\n".join(found for name in sys.argv[1:] for found in violations(Path(name))) or None)

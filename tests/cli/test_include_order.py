"""scripts/include_order.py, on a project of two files."""

import subprocess
import sys
from pathlib import Path

import pytest
from label_tools import put

SCRIPT = Path(__file__).parents[2] / "scripts/include_order.py"


@pytest.mark.parametrize(
    ("source", "include", "header", "complaint"),
    [
        ("lib/src/cpu/kernels/a.cpp", '"cpu/b.hpp"', "lib/src/cpu/b.hpp", None),
        ("lib/src/cpu/a.cpp", '"plan/b.hpp"', "lib/src/plan/b.hpp", None),
        ("lib/src/util/a.cpp", '"augmill/b.hpp"', "lib/include/augmill/b.hpp", None),
        ("app/commands/a.cpp", '"b.hpp"', "app/b.hpp", None),
        ("app/a.cpp", '"util/b.hpp"', "lib/src/util/b.hpp", None),
        ("lib/src/plan/a.cpp", '"cpu/b.hpp"', "lib/src/cpu/b.hpp", ":1: lib/src/plan may not include"),
        ("lib/src/ops/a.cpp", "<cpu/b.hpp>", "lib/src/cpu/b.hpp", ":1: lib/src/ops may not include"),
        ("lib/src/ops/a.cpp", '"../cpu/b.hpp"', "lib/src/cpu/b.hpp", ":1: lib/src/ops may not include"),
        ("app/a.cpp", '"plan/b.hpp"', "lib/src/plan/b.hpp", ":1: app may not include"),
        ("lib/include/augmill/a.hpp", '"util/b.hpp"', "lib/src/util/b.hpp", ":1: lib/include may not include"),
        ("lib/src/api/a.cpp", '"misc/b.hpp"', "lib/src/misc/b.hpp", ":1: lib/src/api may not include"),
        ("lib/src/misc/a.cpp", '"util/b.hpp"', "lib/src/util/b.hpp", ": lib/src/misc is in no row"),
    ],
)
def test_a_folder_includes_only_what_lies_below_it(tmp_path, source, include, header, complaint):
    put(tmp_path / source, f"#include {include}\n#include <vector>\n")
    put(tmp_path / header, "")
    done = subprocess.run([sys.executable, SCRIPT, source], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == bool(complaint), done.stderr
    assert done.stderr.startswith(source + complaint) if complaint else not done.stderr

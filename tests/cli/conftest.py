"""Fixtures for the tests that drive the built program. AUGMILL names it."""

import gc
import itertools
import json
import os
import subprocess
from pathlib import Path

import pytest
from label_tools import put

os.environ.update(
    NO_ALBUMENTATIONS_UPDATE="1", ALBUMENTATIONS_NO_TELEMETRY="1", ALBUMENTATIONS_OFFLINE="1", YOLO_OFFLINE="true"
)

gc.set_threshold(100_000)  # By default, the collector takes a tenth of the time that Python spends in these tests.

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session")
def program():
    return Path(os.environ.get("AUGMILL", ROOT / "build" / "augmill")).resolve()


@pytest.fixture
def augmill(program, tmp_path):
    """Call the program and require an exit code. A dict among the arguments is a recipe, and is saved first."""
    numbers = itertools.count()

    def as_argument(value):
        if not isinstance(value, dict):
            return os.fspath(value) if isinstance(value, (Path, bytes)) else str(value)
        file = tmp_path / f"recipe{next(numbers)}.json"
        file.write_text(json.dumps(value))
        return str(file)

    def call(*arguments, code=0, **options):
        command = [program, *map(as_argument, arguments)]
        done = subprocess.run(
            command, capture_output=True, text=True, errors="replace", timeout=300, check=False, **options
        )
        assert code is None or done.returncode == code, done.stderr
        return done

    return call


@pytest.fixture
def run_csv(augmill, tmp_path):
    """Run a recipe on a few images and a labels.csv with this text."""

    def call(text, recipe, *flags, code=0, names="abc"):
        for name in names:
            put(tmp_path / f"in/{name}.png", (40, 20))
        put(tmp_path / "in/labels.csv", text)
        return augmill("run", recipe, tmp_path / "in", tmp_path / "out", "--json", *flags, code=code)

    return call


@pytest.fixture
def written_csv(tmp_path):
    return lambda: (tmp_path / "out/labels.csv").read_text()

"""The tests of the Python module. They take the package beside AUGMILL if that is set, and else the installed one."""

import os
import sys
from pathlib import Path

if "AUGMILL" in os.environ:
    package = str(Path(os.environ["AUGMILL"]).resolve().parent / "site")
    sys.path.insert(0, package)
    os.environ["PYTHONPATH"] = package

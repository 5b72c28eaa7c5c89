"""Tests with the packages that read augmill's batches and datasets. scripts/test_consumers.sh runs them.

They take the package beside AUGMILL if that is set, and else the installed one.
"""

import os
import sys
from pathlib import Path

# No package may use the network, or take more than one core.
os.environ.update(
    ALBUMENTATIONS_NO_TELEMETRY="1",
    ALBUMENTATIONS_OFFLINE="1",
    GLOO_SOCKET_IFNAME="lo",
    HF_DATASETS_OFFLINE="1",
    HF_HUB_DISABLE_TELEMETRY="1",
    HF_HUB_OFFLINE="1",
    NO_ALBUMENTATIONS_UPDATE="1",
    OMP_NUM_THREADS="1",
    WANDB_MODE="disabled",
    YOLO_AUTOINSTALL="false",
    YOLO_OFFLINE="true",
)

if "AUGMILL" in os.environ:
    program = Path(os.environ["AUGMILL"]).resolve()
    package = str(program.parent / "site")
    sys.path.insert(0, package)
    os.environ.update(AUGMILL=str(program), PYTHONPATH=package)

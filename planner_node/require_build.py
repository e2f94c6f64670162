"""Importing this module fails unless the kernels are compiled: there is no slow fallback."""

from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

_package = Path(__file__).parent

if not any((_package / "search" / f"astar{suffix}").exists() for suffix in EXTENSION_SUFFIXES):
    raise ImportError(
        f"The kernels in {_package} are not compiled for this Python. Build them with "
        "`colcon build`, `pip install -e .` or `make build`. If you have installed the package "
        "already, leave its source folder, which hides the installed copy."
    )

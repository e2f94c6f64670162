"""What a user sees when the build cannot work."""

import subprocess
import sys
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[1]


@pytest.mark.parametrize("cython", ["None", "types.SimpleNamespace(__version__='0.29.28')"])
def test_without_cython_3_the_metadata_is_read_and_the_build_says_what_to_install(cython):
    script = f"""
import runpy, sys, types, setuptools.command.build_ext
sys.modules["Cython"] = {cython}
sys.modules["Cython.Build"] = types.SimpleNamespace(cythonize=None)
runpy.run_path("setup.py")
"""

    def setup(*arguments):
        command = [sys.executable, "-c", script, *arguments]
        return subprocess.run(command, cwd=CHECKOUT, capture_output=True, text=True)

    assert setup("--name").stdout.strip() == "planner_node"
    build = setup("build_ext")
    assert build.returncode
    assert "Traceback" not in build.stderr
    assert build.stderr.splitlines()[-1].endswith("pip install 'cython>=3'")

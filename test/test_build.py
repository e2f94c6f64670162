"""What a user sees when the build, or a command that it installs, cannot work."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

import planner_node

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


@pytest.mark.parametrize("command", ["planner_node", "sim_robot", "map_publisher"])
def test_without_ros_a_node_says_what_to_run(command):
    entry_point = re.search(f'"{command} = (.+):(.+)"', (CHECKOUT / "setup.py").read_text())
    script = """
import sys
sys.modules["rclpy"] = None
from {} import {} as main
sys.exit(main())
""".format(*entry_point.groups())
    beside_package = Path(planner_node.__file__).parents[1]
    node = subprocess.run(
        [sys.executable, "-c", script], cwd=beside_package, capture_output=True, text=True
    )
    assert node.returncode == 1
    assert "Traceback" not in node.stderr
    assert "setup.bash" in node.stderr
    assert node.stderr.endswith(f"{sys.executable} -m planner_node --help\n")

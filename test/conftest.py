import os
import sys
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

CHECKOUT = Path(__file__).resolve().parents[1]

# `colcon test` puts the unbuilt sources ahead of the package that it has just installed.
if not any(CHECKOUT.glob(f"planner_node/*/*{EXTENSION_SUFFIXES[0]}")):
    sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() != CHECKOUT]

pytest.register_assert_rewrite("oracle", "promises", "shape_oracle", "shapes")

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("PLANNER_EXAMPLES", 300)),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of public maps and scenarios."""
    if "PLANNER_DATA" not in os.environ:
        pytest.skip("PLANNER_DATA does not name a folder of public maps: see docs/development.md")
    return Path(os.environ["PLANNER_DATA"])


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="count a skipped test as a failure")


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if session.config.getoption("--no-skips") and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture(scope="session")
def ros():
    rclpy = pytest.importorskip("rclpy", reason="rclpy is not installed: source ROS 2")
    from harness import keep_dds_local

    keep_dds_local()
    rclpy.init()
    yield
    rclpy.try_shutdown()


@pytest.fixture
def client(ros):
    """A node in a namespace of its own. The processes that it starts end with the test."""
    from harness import Client

    with Client() as made:
        yield made

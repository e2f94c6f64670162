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

pytest.register_assert_rewrite("oracle", "promises")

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

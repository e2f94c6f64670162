"""Two robots under the whole of Nav2 swap the ends of a 2.5 m aisle ten times, with each planner.

With Nav2 and this package sourced: python benchmarks/passing.py [PLANNER ...]
"""

import sys
from tempfile import TemporaryDirectory

from against_nav2 import OURS, PLUGINS
from live import local_ros

from planner_node.bench.tables import markdown

SWAPS = 10
BLOCKS = {
    "keep_side": {"plugin": PLUGINS[OURS], "keep_side": "right"},
    **{name: {"plugin": PLUGINS[name]} for name in (OURS, "NavFn")},
}


def measure(name: str) -> dict[str, str]:
    from harness import Process
    from two_robots import swaps

    Process.shows_output = False
    with TemporaryDirectory() as folder:
        arrivals, recoveries, gaps = zip(*swaps(folder, BLOCKS[name], SWAPS), strict=True)
    return {
        "Planner": name,
        "Trips that arrived": f"{sum(arrivals)} of {2 * SWAPS}",
        "Swaps with contact": str(sum(gap <= 0 for gap in gaps)),
        "Recoveries": str(sum(recoveries)),
        "Least gap m": f"{min(gaps):.2f}",
    }


if __name__ == "__main__":
    with local_ros():
        print(markdown([measure(name) for name in sys.argv[1:] or BLOCKS]))

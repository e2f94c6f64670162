"""The real planner_node, whose planning thread a test can hold: python gated_node.py FOLDER ...

While FOLDER has a file named `shut`, a finished plan is held back, and `holding` is there too.
So a test can order events around a busy planning thread, however fast the planner is.
"""

import sys
import time
from pathlib import Path

from planner_node.planners.grid.planner import GridPlanner
from planner_node.ros.planner_node.node import main

FOLDER, plan = Path(sys.argv[1]), GridPlanner.plan


def plan_and_hold(*arguments):
    finished = plan(*arguments)
    while (FOLDER / "shut").exists():
        (FOLDER / "holding").touch()
        time.sleep(0.01)
    (FOLDER / "holding").unlink(missing_ok=True)
    return finished


GridPlanner.plan = plan_and_hold
raise SystemExit(main())

"""Moving AI's published scenarios, and the robot that they are for."""

from pathlib import Path
from typing import NamedTuple

from planner_node import PlannerConfig
from planner_node.geometry.poses import Point

POINT_ROBOT = PlannerConfig(
    robot_radius=0, inflation_margin=0, cost_penalty=0, pose_spacing=1.5, max_planning_time=60
)


class Scenario(NamedTuple):
    start: Point
    goal: Point
    shortest: float


def read_scenarios(file: Path) -> tuple[Path, list[Scenario]]:
    """A `.scen` file's map, and its requests between cell centres."""
    rows = [line.split() for line in file.read_text().splitlines()[1:] if line.strip()]
    scenarios = [
        Scenario((int(x0) + 0.5, int(y0) + 0.5), (int(x1) + 0.5, int(y1) + 0.5), float(shortest))
        for *_, x0, y0, x1, y1, shortest in rows
    ]
    return file.with_name(Path(rows[0][1]).name), scenarios

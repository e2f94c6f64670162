"""The editor's page. Its files go in as text, and are read as its Open button would read them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from planner_node.cli.drawing.palette import COLOURS
from planner_node.cli.pages.writing import map_frame, map_picture, page
from planner_node.cli.stops import columns, from_csv
from planner_node.config import PlannerConfig
from planner_node.maps.occupancy import UNKNOWN, OccupancyMap
from planner_node.rules import signs, zone_file, zones

SCRIPTS = "exact_json geometry zone_file refusals stop_file site drawing gestures panel files main"
# The planner's own limits and words, by their names here.
CONSTANTS = {
    zone_file: "MAX_BYTES MAX_ZONES MAX_VERTICES MAX_VERTICES_IN_ALL MAX_COORDINATE MAX_DIRECTION "
    "MAX_ID_LENGTH MAX_OVERLAP LIMITATIONS",
    zones: "TYPES DIRECTED_TYPES",
    signs: "KINDS MAX_LETTERS",
    columns: "NUMBER QUATERNION YAW_WORDS OTHER_YAW_WORDS NAME_WORDS NOT_OF_A_STOP POSITION_WORDS "
    "LETTER_OF_PREFIX UNITS",
    from_csv: "SEPARATORS QUOTED REMARK NEEDS_APOSTROPHE",
}


class Opened(NamedTuple):
    name: str  # to save it under
    path: str  # at which `check` finds it while it is unchanged
    text: str


def render(
    title: str,
    grid: OccupancyMap,
    config: PlannerConfig,
    files: dict[str, Opened],
    map_path: str,
    options: Sequence[str],
) -> str:
    """`files` may have "zones" and "stops". The path and the options are for `check`."""
    kinds = np.zeros(grid.data.shape, np.uint8)
    kinds[grid.data == UNKNOWN] = list(COLOURS).index("unknown")
    kinds[grid.data >= config.occupied_threshold] = list(COLOURS).index("occupied")
    data = {
        **map_picture(kinds),
        "frame": map_frame(grid),
        "body": config.robot.body.drawn_at(np.zeros((1, 3)))[0].round(4).tolist(),
        "isRound": config.robot.body.is_circle,
        "files": {kind: file._asdict() for kind, file in files.items()},
        "mapPath": map_path,
        "options": list(options),
        "planner": {
            name: getattr(module, name)
            for module, names in CONSTANTS.items()
            for name in names.split()
        },
    }
    return page(__package__, [f"{name}.js" for name in SCRIPTS.split()], title, data)

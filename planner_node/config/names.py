"""Telling a slip in one of our parameters' names from a name that is meant for something else."""

import re
from collections.abc import Collection, Mapping
from typing import Any

from planner_node.config.schema import suggestion

# Two letters swapped in `weight` score 0.83, and `robot_frame` for `robot_base_frame` scores 0.81.
LIKENESS = 0.82
# A costmap's names that come too near to ours. A `/**` block gives them to every node.
OF_OTHER_NODES = {"height", "plugins"}

# What a name is plainly about, by its letters alone. Wheels, sensors and inflation have radii too.
SIZE = (
    "(robot|body|vehicle|chassis|footprint)(width|length|size|dimensions|shape|polygon|footprint)"
    "|(robot|body|vehicle|chassis|footprint|base|outer|collision|bounding|circumscribed|inscribed)*"
    "(radius|diameter)"
)
TURNING = "(min|minimum)?turn(ing)?r(adius)?"
ZONES = (
    "keepout.*|zones?(set)?(file|path|topic|json)*"
    "|(nogo|forbidden|restricted|exclusion|prohibited|oneway)(zone|area|mask|aisle).*"
)
SLOW_AREAS = "(slow|speed(limit|filter)?)(zone|area|mask).*"
ADVICE = {
    SIZE: "give the robot's size as robot_radius or footprint",
    TURNING: "write minimum_turning_radius",
    ZONES: "give polygons as zones, or a mask as keepout",
    SLOW_AREAS: "give polygons as zones, or a mask as speed_mask",
}
OR_ELSE = "If it is for another node, put it under that node's name"
NAV2_ADVICE = ADVICE | {
    ZONES: "give polygons as zones in the plugin's block, or add a KeepoutFilter to the global "
    "costmap",
    SLOW_AREAS: "give polygons as zones in the plugin's block, or add a SpeedFilter to the global "
    "costmap",
}


def unused_names(
    given: Mapping[str, Any], own: Collection[str], advice: Mapping[str, str]
) -> list[str]:
    """Those that are not `own`. A ValueError refuses one that is unsafe to ignore."""
    unused = sorted(given.keys() - {*own, "use_sim_time"})
    for name in unused:
        letters = re.sub("[^a-z]", "", name.lower())
        hints = [f"; {text}." for about, text in advice.items() if re.fullmatch(about, letters)]
        hint = suggestion(name, own, LIKENESS) or "".join(hints)
        if hint and given[name] != "" and name not in OF_OTHER_NODES:
            raise ValueError(f"{name} is not a parameter{hint} {OR_ELSE}")
    return unused

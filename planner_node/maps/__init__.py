"""Occupancy maps, and the files that hold them."""

from os import PathLike
from os.path import expanduser
from pathlib import Path

from planner_node.errors import MapError
from planner_node.maps.building import draw_building
from planner_node.maps.map_server import read_map_server
from planner_node.maps.moving_ai import read_moving_ai
from planner_node.maps.occupancy import OccupancyMap

__all__ = ["BUILTIN", "OccupancyMap", "load_map"]

BUILTIN = "builtin"


def load_map(path: str | PathLike[str]) -> OccupancyMap:
    """Read a map_server YAML or a Moving AI `.map`. The name `builtin` gives the demo building."""
    if path == BUILTIN:
        return draw_building()
    file = Path(expanduser(path))  # unlike Path's own, it leaves `~nobody` as it is
    read = read_moving_ai if file.suffix.lower() == ".map" else read_map_server
    try:
        return read(file)
    except OSError as error:
        raise MapError(f"{file}: cannot be read: {error.strerror}") from error
    except ValueError as error:
        raise MapError(f"{file}: {error}") from error

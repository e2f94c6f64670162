"""Pictures of a map and its paths, with axes in metres."""

import math
from pathlib import Path

import numpy as np
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.transforms import Affine2D
from numpy.typing import NDArray

from planner_node.cli.arguments import UsageError
from planner_node.costs.costmap import Costmap
from planner_node.costs.inflation import OBSTACLE, TOO_NEAR
from planner_node.maps.occupancy import UNKNOWN
from planner_node.plan import Plan

# In the order in which they win a pixel that covers several cells.
COLOURS = {
    "floor": "#ffffff",
    "soft cost": "#fdf0d9",
    "unknown": "#c9ced4",
    "within the robot's radius": "#f6c9a0",
    "occupied": "#23272e",
}
MAX_PIXELS_ACROSS = 1400
PADDING = 1.0  # metres shown around the known cells


class Picture:
    def __init__(self, costmap: Costmap, title: str) -> None:
        grid = costmap.grid
        kinds, cells_per_pixel = _shrunk(_kinds(costmap))
        left, right, bottom, top = np.add(grid.known_bounds(), PADDING * np.array([-1, 1, -1, 1]))
        aspect = min(max((top - bottom) / (right - left), 0.25), 1.2)
        self._figure = Figure(figsize=(10, 9.2 * aspect + 1.5), dpi=130, constrained_layout=True)
        self._axes = axes = self._figure.add_subplot()
        placed = Affine2D().scale(grid.resolution * cells_per_pixel).rotate(grid.origin[2])
        axes.imshow(
            kinds,
            cmap=ListedColormap(list(COLOURS.values())),
            vmin=-0.5,
            vmax=len(COLOURS) - 0.5,
            origin="lower",
            extent=(0, kinds.shape[1], 0, kinds.shape[0]),
            interpolation="nearest",
            transform=placed.translate(*grid.origin[:2]) + axes.transData,
        )
        axes.set(xlim=(left, right), ylim=(bottom, top), xlabel="x (m)", ylabel="y (m)")
        axes.set_facecolor(COLOURS["unknown"])
        axes.set_title(as_text(title), loc="left")

    def add_grid_path(self, plan: Plan) -> None:
        label = f"grid path, {plan.length:.2f} m"
        self._axes.plot(*plan.waypoints.T, color="#8e5bd0", linewidth=1.1, label=label)

    def add_path(self, plan: Plan) -> None:
        axes, points = self._axes, plan.waypoints
        axes.plot(*points.T, color="#0969da", linewidth=2.2, label=f"path, {plan.length:.2f} m")
        axes.plot(*points[0], "o", color="#1a9e4b", markersize=9, label="start")
        axes.plot(*points[-1], "*", color="#d1242f", markersize=14, label="goal")
        axes.set_xlim(_including(axes.get_xlim(), points[:, 0]))
        axes.set_ylim(_including(axes.get_ylim(), points[:, 1]))

    def save(self, file: Path) -> None:
        lines = self._axes.get_legend_handles_labels()[0]
        areas = [Patch(color=colour, label=name) for name, colour in list(COLOURS.items())[:0:-1]]
        self._axes.legend(
            handles=lines + areas,
            loc="upper center",
            bbox_to_anchor=(0.5, 0),
            borderaxespad=3.6,
            ncol=4,
            frameon=False,
        )
        save_figure(self._figure, file)


def as_text(name: str) -> str:
    """matplotlib would read dollar signs as a formula."""
    return name.replace("$", r"\$")


def save_figure(figure: Figure, file: Path) -> None:
    try:
        figure.savefig(file, bbox_inches="tight")
    except ValueError as error:
        raise UsageError(f"{file}: {error}") from None


def _kinds(costmap: Costmap) -> NDArray[np.uint8]:
    """Each cell's index into COLOURS."""
    kinds = (costmap.levels > 0).astype(np.uint8)
    unknown = costmap.grid.data == UNKNOWN
    kinds[costmap.flags & TOO_NEAR > 0] = 3
    kinds[unknown] = 2
    kinds[costmap.flags & OBSTACLE > 0] = 4
    return kinds


def _shrunk(kinds: NDArray[np.uint8]) -> tuple[NDArray[np.uint8], int]:
    """No thin wall drops out, as it would by sampling."""
    step = math.ceil(max(kinds.shape) / MAX_PIXELS_ACROSS)
    for axis in (0, 1):
        kinds = np.maximum.reduceat(kinds, np.arange(0, kinds.shape[axis], step), axis)
    return kinds, step


def _including(limits: tuple[float, float], values: NDArray[np.float64]) -> tuple[float, float]:
    return min(limits[0], values.min() - PADDING), max(limits[1], values.max() + PADDING)

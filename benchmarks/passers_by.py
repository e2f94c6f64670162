"""Three people who walk about near the robot, as a map and as a laser sees them."""

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from planner_node import OccupancyMap
from planner_node.geometry.poses import Point

BODY = 0.25  # metres: a person's radius
NEAREST, FARTHEST = 1.0, 2.25  # metres from the robot to a person's centre
SPEED = 1.0  # metres a second, about
BEAMS, RANGE, NOISE = 360, 3.0, 0.01  # of the laser; metres


def people(robot: Point, seconds: float) -> NDArray[np.float64]:
    """Rows of x and y. Each circles the robot at a pace of its own, and weaves in and out."""
    phase, middle = np.array([0.0, 2.1, 4.2]), (NEAREST + FARTHEST) / 2
    angle = phase + np.array([1.0, -0.8, 1.15]) * SPEED / middle * seconds
    distance = middle + (FARTHEST - middle) * np.sin(0.47 * seconds + 2 * phase)
    return robot + distance[:, np.newaxis] * np.column_stack([np.cos(angle), np.sin(angle)])


def with_people(grid: OccupancyMap, robot: Point, seconds: float) -> NDArray[np.int8]:
    """A new array of the map's cells, in which the people are obstacles."""
    cells, radius = grid.data.copy(), BODY / grid.resolution
    disc = np.argwhere(np.ones((2 * math.ceil(radius) + 1,) * 2)) - math.ceil(radius)
    disc = disc[np.hypot(*disc.T) <= radius]
    for u, v in zip(*grid.to_grid(*people(robot, seconds).T), strict=True):
        covered = np.add(disc, [int(v), int(u)]).T
        cells.flat[np.ravel_multi_index(covered, cells.shape, mode="clip")] = 100
    return cells


def laser_ranges(
    grid: OccupancyMap, robot: Point, seen: Iterable[Point], random: np.random.Generator
) -> NDArray[np.float64]:
    """Counter-clockwise from the x axis, to walls and people, with noise. Infinite for no echo."""
    angles = np.arange(BEAMS) * 2 * math.pi / BEAMS
    steps = np.arange(0, RANGE, grid.resolution / 2)
    x, y = robot[0] + np.outer(np.cos(angles), steps), robot[1] + np.outer(np.sin(angles), steps)
    u, v = grid.to_grid(x, y)
    cells = np.ravel_multi_index((v.astype(int), u.astype(int)), grid.data.shape, mode="clip")
    hit = grid.data.ravel()[cells] == 100
    for person_x, person_y in seen:
        hit |= (x - person_x) ** 2 + (y - person_y) ** 2 <= BODY**2
    noise = random.normal(0, NOISE, BEAMS)
    return np.where(hit.any(axis=1), steps[hit.argmax(axis=1)] + noise, np.inf)

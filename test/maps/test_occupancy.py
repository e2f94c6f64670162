import math

import numpy as np
import pytest

from planner_node import MapError, OccupancyMap


def test_rows_run_along_y_from_the_origin():
    grid = OccupancyMap(np.eye(1, 15, 8).reshape(3, 5) * 100, 1.0, (-1, 2, 0))
    ((row, column),) = np.argwhere(grid.data)
    assert grid.to_world(column + 0.5, row + 0.5) == (2.5, 3.5)


def test_a_rotated_origin_turns_the_map():
    grid = OccupancyMap(np.zeros((1, 3)), 1.0, (0, 0, math.pi / 2))
    assert grid.to_world(2.5, 0.5) == pytest.approx((-0.5, 2.5))
    assert grid.to_grid(-0.5, 2.5) == pytest.approx((2.5, 0.5))
    assert grid.bounds() == pytest.approx((-1, 0, 0, 3))


def test_a_map_does_not_change_with_the_array_that_it_came_from():
    array = np.zeros((2, 2), np.int8)
    grid = OccupancyMap(array, 1.0)
    array[0, 0] = 100
    assert not grid.data.any()
    assert not grid.data.flags.writeable


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((np.zeros((0, 4)), 1), "empty"),
        (([0, 0], 1), "2-D"),
        (([[0, 255]], 1), "run from 0 to 255"),
        (([[True]], 1), "not bool"),
        (([[0.5]], 1), "fractions"),
        (([[math.nan]], 1), "whole numbers"),
        (([[0]], -0.05), "resolution"),
        (([[0]], math.inf), "resolution"),
        (([[0]], 1, (0, math.nan, 0)), "origin"),
        (([[0]], 1, (0, 0)), "origin"),
    ],
)
def test_bad_input_is_refused_by_name(arguments, cause):
    with pytest.raises(MapError, match=cause):
        OccupancyMap(*arguments)

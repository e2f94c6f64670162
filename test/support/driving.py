"""How well poses can be driven: the time to follow them exactly, and a car under pure pursuit.

It reads only rows of x, y and yaw, and shares no code with the planner.
"""

import cmath
import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

SPEED, ACCELERATION = 1.5, 1.0  # m/s; m/s², forwards and sideways
TURNING, ANGULAR_ACCELERATION = 1.5, 1.5  # rad/s; rad/s²


class Steps(NamedTuple):
    lengths: np.ndarray
    gears: np.ndarray
    curvatures: np.ndarray  # as the wheels are turned, whatever the gear

    @property
    def sharpness(self):
        """The change of curvature in a metre, from each step to the next. It is 0 at a cusp."""
        changes = np.abs(np.diff(self.curvatures)) * (np.diff(self.gears) == 0)
        return changes * 2 / (self.lengths[1:] + self.lengths[:-1])


def steps_of(poses):
    """Of a path of arcs. Spins are left out."""
    chords, turns = np.diff(poses[:, :2] @ [1, 1j]), np.diff(np.unwrap(poses[:, 2]))
    gears = np.sign((chords * np.exp(-1j * (poses[:-1, 2] + turns / 2))).real)[chords != 0]
    lengths = (np.abs(chords) / np.sinc(turns / math.tau))[chords != 0]
    return Steps(lengths, gears, gears * turns[chords != 0] / lengths)


def bends_of(poses):
    """From the positions alone: each step's length, and the turn from each step to the next."""
    chords = np.diff(poses[:, :2] @ [1, 1j])
    chords = chords[chords != 0]
    return np.abs(chords), np.angle(chords[1:] / chords[:-1])


def sharpest_turn(poses):
    """In degrees over 5 cm."""
    lengths, turns = bends_of(poses)
    return np.degrees(np.abs(turns) * 0.1 / (lengths[1:] + lengths[:-1])).max(initial=0)


def time_to_follow(poses):
    """From rest to rest, as a multiple of the time for a straight run of the same length."""
    lengths, turns = bends_of(poses)
    curvatures = (
        np.pad(turns * 2 / (lengths[1:] + lengths[:-1]), 1, "edge") if turns.size else [0, 0]
    )
    sharpness = np.pad(np.abs(np.diff(curvatures)) / lengths, 1)
    with np.errstate(divide="ignore"):
        caps = np.minimum.reduce(
            [
                np.minimum(TURNING / np.abs(curvatures), SPEED),
                np.sqrt(ACCELERATION / np.abs(curvatures)),
                np.sqrt(ANGULAR_ACCELERATION / np.maximum(sharpness[1:], sharpness[:-1])),
            ]
        )
    return _fastest(caps, lengths) / _fastest(np.full(len(caps), SPEED), lengths)


def _fastest(caps, lengths):
    gained = 2 * ACCELERATION * np.append(0, lengths.cumsum())
    squares = np.concatenate([[0], caps[1:-1] ** 2, [0]])
    forwards = np.minimum.accumulate(squares - gained) + gained
    backwards = np.minimum.accumulate((squares + gained)[::-1])[::-1] - gained
    speeds = np.sqrt(np.minimum(forwards, backwards).clip(0))
    return (2 * lengths / (speeds[1:] + speeds[:-1]).clip(1e-3)).sum()


class Car(NamedTuple):
    """A kinematic bicycle at a steady speed. It stops to steer at a cusp, and nowhere else."""

    wheelbase: float = 0.8
    least_radius: float = 1.3
    speed: float = 1.5
    steering_rate: float = 0.5  # rad/s
    lookahead: float = 1.0
    cycle: float = 0.05  # seconds; a command takes effect one cycle late

    def steering_distance(self, planned_radius):
        """As the manual says to set it."""
        return self.speed * self.wheelbase / (self.steering_rate * planned_radius)

    def largest_error(self, poses, steers_first=False):
        """It sets off at full speed, with its wheels straight unless it steers first."""
        gears = steps_of(poses).gears
        cusps = (np.flatnonzero(np.diff(gears)) + 1).tolist()
        place, heading, errors = complex(*poses[0, :2]), poses[0, 2], []
        for begin, end in pairwise([0, *cusps, len(gears)]):
            stretch = poses[begin : end + 1]
            has_stopped = steers_first or begin > 0
            place, heading, error = self._follow(stretch, gears[begin], place, heading, has_stopped)
            errors.append(error)
        return max(errors)

    def _follow(self, poses, gear, place, heading, has_stopped):
        points = poses[:, :2] @ [1, 1j]
        along = np.append(0, np.abs(np.diff(points)).cumsum())
        # The path goes on as it ends, so that there is always a point to steer for.
        beyond = np.arange(0.01, 2 * self.lookahead, 0.01)
        turns = gear * steps_of(poses[-2:]).curvatures[0] * beyond
        chords = gear * beyond * np.sinc(turns / math.tau) * np.exp(1j * (poses[-1, 2] + turns / 2))
        path = np.interp(np.arange(0, along[-1], 0.01), along, points)
        last, path = len(path) - 1, np.append(path, points[-1] + chords)

        lock, most = math.atan(self.wheelbase / self.least_radius), self.steering_rate * self.cycle
        nearest, error, angle, command = 0, 0.0, 0.0, 0.0
        for cycle in range(int(2 * along[-1] / self.speed / self.cycle) + 10):
            gaps = np.abs(path[nearest : nearest + int(200 * self.lookahead)] - place)
            onward = int(gaps.argmin())
            if nearest + onward >= last:
                break
            carrot = nearest + onward + int((gaps[onward:] >= self.lookahead).argmax())
            nearest, error = nearest + onward, max(error, gaps[onward])
            seen = (path[carrot] - place) * cmath.exp(-1j * heading)
            wanted = min(
                max(math.atan(2 * self.wheelbase * seen.imag / abs(seen) ** 2), -lock), lock
            )
            if has_stopped and not cycle:
                angle = command = wanted
            angle, command = angle + min(max(command - angle, -most), most), wanted
            travel = gear * min(self.speed * self.cycle, 0.01 * (last - nearest))
            turn = travel * math.tan(angle) / self.wheelbase
            place, heading = place + travel * cmath.exp(1j * (heading + turn / 2)), heading + turn
        return place, heading, error


def steering_used(poses, config):
    """The fastest change of curvature, as a share of what `steering_distance` allows."""
    sharpest = steps_of(poses).sharpness.max(initial=0)
    return sharpest * config.steering_distance * config.minimum_turning_radius

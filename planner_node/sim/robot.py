"""A robot that keeps to a path and its yaws, by the moves that its wheels allow."""

import math

import numpy as np
from numpy.typing import NDArray

from planner_node.geometry.track import Track

MAX_TURN_RATE = 2.5  # rad/s
BRAKING = 1.0  # m/s², towards a cusp, a spin or the end
CRAWL = 0.1  # m/s
GEAR_CHANGE = 0.3  # seconds for which it stands at a cusp
SETTLING = 0.3  # metres of travel over which an error dies away
ON_COURSE = 0.3  # radians off the path's yaw at which it stops to turn, if it can
GENTLE = 0.15  # radians; a round robot takes such a corner without a stop, and under 2 cm wide
SLIDE = 0.02  # the sine of the angle from which a step is one

Pose = tuple[float, float, float]


def with_spins(poses: NDArray[np.float64]) -> NDArray[np.float64]:
    """A round robot's path, with the spins that it leaves out: at sharp corners, and at the end."""
    rows = np.array(list(Track.facing_along(poses[:, :2].tolist())))
    steps = np.diff(rows, axis=0)
    is_kept = steps[:, :2].any(axis=1) | (np.cos(steps[:, 2]) < math.cos(GENTLE))
    return np.vstack([rows[0], rows[1:][is_kept], poses[-1]])


class Robot:
    """`turning_radius` is 0 for one that can turn on the spot."""

    def __init__(
        self, pose: Pose, top_speed: float, turning_radius: float = 0.0, can_slide: bool = False
    ) -> None:
        self.pose, self.top_speed = pose, top_speed
        self.speed = self.turn_rate = 0.0
        self._radius, self._can_slide = turning_radius, can_slide
        self._gear, self._standing = 0, 0.0
        self.follow(np.empty((0, 3)))

    def follow(self, poses: NDArray[np.float64]) -> None:
        """Rows of x, y and yaw. An empty path stops the robot."""
        self._poses, self._step = poses, 0
        self._turns = (np.diff(poses[:, 2]) + math.pi) % math.tau - math.pi
        # Each step as the body sees it: real is ahead, and imaginary is to the left.
        facing = np.exp(1j * (poses[:-1, 2] + self._turns / 2))
        self._moves = np.diff(poses[:, :2] @ [1, 1j]) / facing
        self._gears = np.where(self._moves.real < -SLIDE * abs(self._moves), -1, self._moves != 0)
        along = np.abs(self._moves).cumsum()
        stops = np.flatnonzero(np.append(np.diff(self._gears), 1))[: len(along)]
        self._beyond_step = along[stops[stops.searchsorted(np.arange(len(along)))]] - along

    def step(self, seconds: float) -> None:
        yaw, left, self.speed = self.pose[2], seconds, 0.0
        while left > 1e-9 and self._step < len(self._moves):
            if self._standing:
                waited = min(self._standing, left)
                self._standing, left = self._standing - waited, left - waited
            else:
                left -= self._advance(left)
        self.turn_rate = math.remainder(self.pose[2] - yaw, math.tau) / seconds

    def _advance(self, seconds: float) -> float:
        """Along one step of the path. Returns the seconds taken."""
        step, (x, y, yaw) = self._step, self.pose
        move, gear, (*end, end_yaw) = self._moves[step], self._gears[step], self._poses[step + 1]
        to_end = complex(end[0] - x, end[1] - y)
        askew = math.remainder(end_yaw - yaw, math.tau)
        if not gear:
            self._step += self._radius > 0 or abs(askew) <= MAX_TURN_RATE * seconds
            return 0.0 if self._radius else self._spin(askew, seconds)
        offset = to_end * abs(move) / (move * np.exp(1j * end_yaw))  # real is along the path
        if offset.real < 1e-4:
            self._step += 1
            return 0.0
        if gear == -self._gear:
            self._gear, self._standing = gear, GEAR_CHANGE
            return 0.0
        self._gear = gear

        bend = self._turns[step] / abs(move)  # radians for each metre of travel
        to_go = min(offset.real, abs(move))
        askew -= bend * to_go
        if not self._radius and abs(askew) > ON_COURSE:
            return self._spin(askew, seconds)
        stopping = math.sqrt(2 * BRAKING * (offset.real + self._beyond_step[step]))
        speed = min(self.top_speed, max(stopping, CRAWL))
        distance = min(speed * seconds, to_go)
        if self._can_slide and abs(move.imag) > SLIDE * abs(move):
            shift, turn = to_end * distance / abs(to_end), askew * distance / SETTLING
        else:
            bend += 2 * askew / SETTLING + (offset.imag + bend * to_go**2 / 2) / SETTLING**2
            limit = 1 / self._radius if self._radius else math.inf
            turn = min(max(bend, -limit), limit) * distance
            shift = gear * distance * np.exp(1j * (yaw + turn / 2))
        self.pose = x + shift.real, y + shift.imag, math.remainder(yaw + turn, math.tau)
        self.speed = float(gear * speed)
        return distance / speed if speed else seconds

    def _spin(self, angle: float, seconds: float) -> float:
        turn = math.copysign(min(abs(angle), MAX_TURN_RATE * seconds), angle)
        self.pose = *self.pose[:2], math.remainder(self.pose[2] + turn, math.tau)
        return abs(turn) / MAX_TURN_RATE

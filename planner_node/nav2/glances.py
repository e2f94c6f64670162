"""When to look at the costmap between requests, so that a request seldom finds it changed.

Nav2 tells a plugin nothing of an update. But updates come at a fixed rate, so the glances fall
into step with them.
"""

import math

# All are seconds.
TRIP_PAUSE = 10.0  # with no request for this long, the robot is not on a trip
IDLE_WAIT = 0.5
USUAL_WAIT = 0.1
CLOSE_WAIT = 0.015  # while an update is due
EARLY = 2 * CLOSE_WAIT  # it counts as due from this long before its time, until twice that after


class Glances:
    """Times are those of one monotonic clock."""

    def __init__(self, update_frequency: float) -> None:
        self._period = 1 / update_frequency if update_frequency > 0 else 0.0
        self._last_request = self._last_change = -math.inf

    def note_request(self, now: float) -> None:
        self._last_request = now

    def note_change(self, now: float) -> None:
        self._last_change = now

    def wait(self, now: float) -> float:
        """Until the next glance."""
        if now > self._last_request + TRIP_PAUSE:
            return IDLE_WAIT
        until_due = self._last_change + self._period - now
        if self._period < 2 * USUAL_WAIT or until_due < -2 * EARLY:
            return USUAL_WAIT
        return min(max(until_due - EARLY, CLOSE_WAIT), 2 * IDLE_WAIT)

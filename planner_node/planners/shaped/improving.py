"""Spending more work on a path that may cost far more than it need.

The first path that a greedy search finds can shuffle, or take the wrong way out of a tight place.
How much more is spent depends on how far the path's cost is above a lower bound, so a typical trip
pays nothing. Costs and lengths are in cells.
"""

from collections.abc import Iterator

from planner_node.geometry.track import Track
from planner_node.planners.shaped.connection import Connection, Found
from planner_node.planners.shaped.hybrid.full_search import span_of

# These multiply the lower bound. A path that costs more than the first is polished, and one that
# costs more than the second, and a little for its turns, is searched for again.
WORTH_POLISHING, GOOD_ENOUGH = 1.06, 1.08
POLISHES = 4  # at most; each is followed by another only if it gains a hundredth
# Expansions with no gain after which a search gives up: the least, so many more for each multiple
# of the lower bound, and the most, which take some 30 ms.
MIN_PATIENCE, PATIENCE_RATE, MAX_PATIENCE = 300, 5000, 3000
UNSMOOTHED = 1.15  # a searched path that costs this many times as much may be cheaper once smoothed
WINDOW = 1.5  # spans to each side of an end or a cusp
WORTH_A_WINDOW = 0.05  # the share of the whole cost that it must be able to save


def improvements(
    ends: Connection, best: Found, least: float, effort: float, max_expansions: float
) -> Iterator[Found]:
    """Paths that are each at least as cheap as the last, for as long as that is worth the work.

    `least` is the lower bound. `effort` multiplies the work, and above 1 none is spared.
    """

    def is_good() -> bool:
        for_turns = min(ends.robot.turning_radius / 2, least / 25)
        return effort <= 1 and best.cost <= GOOD_ENOUGH * least + for_turns

    yield (best := _polished(ends, best, least))
    if is_good():
        return
    multiple = best.cost / max(least, 1)  # the bound is 0 for a turn on the spot, if spins are free
    patience = MIN_PATIENCE + PATIENCE_RATE * max(multiple - GOOD_ENOUGH, 0)
    patience = effort * min(patience, MAX_PATIENCE, max_expansions / 4)
    before = best
    yield (best := min(best, ends.better_path(UNSMOOTHED * best.cost, patience)))
    # On a long trip, the trees spend their work on the way between the manoeuvres.
    if (track := best.track) and not (is_good() or ends.search.is_exhausted):
        for begin, end in reversed(_windows(track, WINDOW * span_of(ends.robot))):
            found = _with_a_better_part(ends, best.track or track, begin, end, patience / 2)
            yield (best := min(best, found))
    if best is not before:
        yield _polished(ends, best, least)


def _polished(ends: Connection, best: Found, least: float) -> Found:
    for _ in range(POLISHES if best.cost > WORTH_POLISHING * least else 0):
        cost, best = best.cost, min(best, ends.polished(best.track))
        if best.cost > 0.99 * cost:
            break
    return best


def _windows(track: Track, reach: float) -> list[list[float]]:
    """Lengths along it at which each part about its ends and cusps begins and ends."""
    length = track.length()
    windows = [[0, reach]]
    for at in *track.cusps(), length:
        begin, end = windows[-1]
        if at - reach < end and at - begin < 2 * reach:
            windows[-1][1] = at + reach
        else:
            windows.append([max(at - reach, end), at + reach])
    return windows if length > 2 * reach else []


def _with_a_better_part(
    ends: Connection, track: Track, begin: float, end: float, patience: float
) -> Found:
    first, last = track.extent_at(begin) if begin else 0, track.extent_at(end)
    if first >= last:
        return Found()
    head, tail = track.between(0, first), track.between(last)
    part = ends.between(head, tail)
    cost = part.priced(track.between(first, last)).cost
    if cost - part.on_open_floor() < WORTH_A_WINDOW * ends.priced(track).cost:
        return Found()
    way = part.better_path(UNSMOOTHED * cost, patience).track
    return ends.priced(way and (head + way + tail if len(tail) > 1 else head + way))

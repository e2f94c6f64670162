"""The named parts of a replay, and what is in sight during each."""

from collections.abc import Sequence
from dataclasses import dataclass

from planner_node.cli.viewer.recording import FLOODS, TREES, Stage
from planner_node.search.core.events import Phase, Purpose

Words = tuple[str, str]  # a name, and what happens

SEARCH = "Search", "It expands cells in the order of f, until it has a way to the goal."
ROUTE = "2D route", "A route for the widest circle inside the body, which may turn anywhere."
WITH_HEADINGS = "Hybrid A*", "The searches in x, y and heading."
PARTS = "Improving parts", "It looks again about each end and each cusp, one at a time."
PHASES: dict[Phase, Words] = {
    Phase.DIVE: (
        "Dive",
        "A greedy search. It multiplies h by less than the weight, which only bounds the cost.",
    ),
    Phase.PROOF: ("Proof", "An optimal search, to show that the dive's path is within the bound."),
    Phase.END_CLUSTERS: ("End clusters", "The costs from each end to its cluster's entrances."),
    Phase.ENTRANCES: ("Entrances", "A search from entrance to entrance picks the clusters."),
    Phase.CORRIDOR: ("Corridor", "The cheapest way through those clusters, or round about them."),
    Phase.TREES: (
        "Hybrid A*",
        "Trees of the robot's own moves grow from the ends, until a curve joins them.",
    ),
    Phase.FLOOD: (
        "Flood",
        "The trees have not met, so a quick, coarse search finds where the body can pass and turn.",
    ),
    Phase.SLIM_FLOOD: (
        "Slim flood",
        "The flood found no way, so it is tried for a body that is slightly slimmer.",
    ),
    Phase.WIDE_FLOOD: (
        "Wide flood",
        "The trees cannot follow the flood, so it is tried for a body that is slightly wider.",
    ),
    Phase.TREES_BY_FLOOD: ("Following", "The trees grow on, one of them with the flood for its h."),
    Phase.BETTER_TREES: (
        "Improving",
        "The path in hand may cost more than it need, so hybrid A* looks for a cheaper one.",
    ),
}
PURPOSES: dict[Purpose, Words] = {
    Purpose.KEEPING_CLEAR: (
        "Keeping clear",
        "The path comes close to something, so the trip is planned again for a wider body.",
    ),
    Purpose.BACKING_OUT: ("Backing out", "The trip is planned from the ends of several back-outs."),
}
# These go on from the stage before.
SEQUELS = Phase.PROOF, Phase.ENTRANCES, Phase.CORRIDOR, Phase.TREES_BY_FLOOD, *FLOODS


@dataclass
class Chapter:
    """A share of the slider, for one stage or several."""

    name: str
    about: str
    steps: int = 0


def words_for(stage: Stage, is_round: bool) -> Words:
    return PHASES.get(stage.phase, SEARCH if is_round else ROUTE)


def chapters_of(
    runs: Sequence[tuple[Sequence[Stage], bool]],
) -> tuple[list[Chapter], dict[Stage, tuple[int, int]]]:
    """Given each run's stages and whether its robot is round. For each stage, it also returns its
    chapter and the steps of that which come before it.

    Runs side by side have different phases, so they keep in step by only two chapters.
    """
    chapters: list[Chapter] = []
    places = {}
    in_2d = SEARCH if all(is_round for _, is_round in runs) else ROUTE
    for stages, is_round in runs:
        index, before, words = -1, 0, ("", "")
        for stage in stages:
            last, words = words, PURPOSES.get(stage.purpose) or words_for(stage, is_round)
            if words == PHASES[Phase.BETTER_TREES] and last in (words, PARTS):
                words = PARTS
            if len(runs) > 1:
                words = WITH_HEADINGS if stage.phase in TREES or last == WITH_HEADINGS else in_2d
            if words != last:
                index, before = index + 1, 0
                if len(runs) > 1 and words == WITH_HEADINGS:
                    chapters, index = chapters or [Chapter(*in_2d, 1)], 1
                if index == len(chapters):
                    chapters.append(Chapter(*words))
            places[stage] = index, before
            before += max(stage.steps, 1)
            chapters[index].steps = max(chapters[index].steps, before)
    return chapters, places


def in_sight(stages: Sequence[Stage]) -> list[list[int]]:
    """For each stage, those of the same search that are drawn with it, itself the last."""
    shown: list[list[int]] = []
    for index, stage in enumerate(stages):
        is_second_end = index and stage.phase is stages[index - 1].phase is Phase.END_CLUSTERS
        earlier = shown[-1] if stage.phase in SEQUELS or is_second_end else []
        if stage.phase in FLOODS:
            earlier = [each for each in earlier if stages[each].phase not in FLOODS]
        shown.append([*earlier, index])
    return shown


def last_for_the_path(stages: Sequence[Stage]) -> int | None:
    """The stage that is drawn under the result."""
    return max((n for n, stage in enumerate(stages) if stage.purpose is Purpose.PATH), default=None)

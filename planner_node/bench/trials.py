"""Timing planners on the same pairs. Each pair is planned once, so none has been seen before."""

import math
import re
import time
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from planner_node import OccupancyMap, Planner, PlannerConfig
from planner_node.bench import contenders
from planner_node.bench.clearance import Clearance
from planner_node.bench.contenders import OURS, Contender
from planner_node.geometry.poses import Pose


@dataclass(frozen=True)
class Workload:
    name: str
    grid: OccupancyMap
    config: PlannerConfig
    pairs: Sequence[tuple[Pose, Pose]]


@dataclass(frozen=True)
class Trial:
    """One planner on one workload. The arrays have an entry for each pair; NaN is not known."""

    workload: str
    planner: str
    seconds: NDArray[np.float64]
    own_seconds: NDArray[np.float64]
    length: NDArray[np.float64]  # NaN for a failure
    clearance: NDArray[np.float64]
    expanded: NDArray[np.float64]
    cost: NDArray[np.float64]
    first_plan_seconds: float = math.nan  # on a new map, with its inflation
    preparation_seconds: float = math.nan  # inflation and all else that `prepare` does
    megabytes: float = math.nan  # the rise in the process's peak


def run_trial(workload: Workload, name: str, contender: Contender) -> Trial:
    seconds, answers = [], []
    for pair in tqdm(workload.pairs, f"{workload.name}: {name}", leave=False, disable=None):
        start, goal = map(contender.pose, pair)
        began = time.perf_counter()
        result = contender.plan(start, goal)
        seconds.append(time.perf_counter() - began)
        answers.append(contender.answer(result))
    megabytes = peak_megabytes()
    clearance = Clearance(workload.grid, workload.grid.data >= workload.config.occupied_threshold)
    paths = [answer.points for answer in answers]
    return Trial(
        workload.name,
        name,
        seconds=np.array(seconds),
        own_seconds=np.array([answer.own_seconds for answer in answers]),
        length=np.array([_length(path) if len(path) else math.nan for path in paths]),
        clearance=np.array([clearance.of(path) if len(path) else math.nan for path in paths]),
        expanded=np.array([answer.expanded for answer in answers], float),
        cost=np.array([answer.cost for answer in answers]),
        megabytes=megabytes,
    )


def run_locally(workload: Workload, names: Sequence[str]) -> list[Trial]:
    """One after another, each in a new process, so that its memory is its own."""
    weights = (
        contenders.peer_weights(workload.grid, workload.config) if set(names) - {OURS} else None
    )
    return [
        in_new_process(_alone, workload, name, None if name == OURS else weights) for name in names
    ]


def in_new_process(function: Any, *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def peak_megabytes() -> float:
    (kibibytes,) = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return int(kibibytes) * 1024 / 1e6


def _alone(workload: Workload, name: str, weights: Any) -> Trial:
    before = peak_megabytes()
    if name != OURS:
        trial = run_trial(workload, name, contenders.peer(name, workload.grid, weights))
        return replace(trial, megabytes=trial.megabytes - before)
    began = time.perf_counter()
    contenders.ours(Planner(workload.grid, workload.config)).plan(*workload.pairs[0])
    first_done = time.perf_counter()
    planner = Planner(workload.grid, workload.config)
    planner.prepare()
    prepared = time.perf_counter()
    trial = run_trial(workload, name, contenders.ours(planner))
    return replace(
        trial,
        first_plan_seconds=first_done - began,
        preparation_seconds=prepared - first_done,
        megabytes=trial.megabytes - before,
    )


def _length(points: NDArray[np.float64]) -> float:
    return float(np.hypot(*np.diff(points, axis=0).T).sum())

"""Trials as a table to read, and as CSV."""

import csv
import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from planner_node.bench.trials import Trial

PER_PAIR = ("seconds", "own_seconds", "length", "cost", "clearance", "expanded")
PER_TRIAL = ("first_plan_seconds", "preparation_seconds", "megabytes")


def summary(trials: Sequence[Trial]) -> str:
    """Markdown, with the columns that any trial has a figure for."""
    rows = [_row(trial, trials) for trial in trials]
    return markdown([{key: row[key] for key in row if any(r[key] for r in rows)} for row in rows])


def markdown(rows: Sequence[dict[str, str]]) -> str:
    widths = {key: max(len(key), *(len(row[key]) for row in rows)) for key in rows[0]}
    lines = [{key: key for key in widths}, {key: "-" * size for key, size in widths.items()}, *rows]
    return "\n".join(
        "| " + " | ".join(line[key].ljust(size) for key, size in widths.items()) + " |"
        for line in lines
    )


def solved_by_all(workload: str, trials: Sequence[Trial]) -> NDArray[np.bool_]:
    return np.isfinite(
        np.sum([trial.length for trial in trials if trial.workload == workload], axis=0)
    )


def write_csv(trials: Sequence[Trial], file: Path) -> None:
    with file.open("w", newline="", encoding="utf-8", errors="replace") as stream:
        writer = csv.writer(stream)
        writer.writerow(["map", "planner", "pair", *PER_PAIR, *PER_TRIAL])
        for trial in trials:
            whole = [getattr(trial, name) for name in PER_TRIAL]
            for pair, own in enumerate(
                zip(*(getattr(trial, name) for name in PER_PAIR), strict=True)
            ):
                figures = [
                    "" if math.isnan(figure) else f"{figure:.6g}" for figure in (*own, *whole)
                ]
                writer.writerow([*map(_as_text, (trial.workload, trial.planner)), pair, *figures])


def _as_text(name: str) -> str:
    """A spreadsheet would take some names for formulas."""
    return f"'{name}" if name.startswith(tuple("=+-@\t\r")) else name


def _row(trial: Trial, trials: Sequence[Trial]) -> dict[str, str]:
    common, solved = solved_by_all(trial.workload, trials), np.isfinite(trial.length)
    return {
        "Map": trial.workload,
        "Planner": trial.planner,
        "Mean ms": _figure(trial.seconds.mean() * 1e3),
        "Median": _figure(np.median(trial.seconds) * 1e3),
        "95th": _figure(np.percentile(trial.seconds, 95) * 1e3),
        "Worst": _figure(trial.seconds.max() * 1e3),
        "Own median": _figure(np.median(trial.own_seconds) * 1e3),
        "Own 95th": _figure(np.percentile(trial.own_seconds, 95) * 1e3),
        "Length m": f"{trial.length[common].mean():.2f}" if common.any() else "",
        "Clearance m": f"{trial.clearance[solved].min():.3f}" if solved.any() else "",
        "Failed": str((~solved).sum()),
        "Expanded": _figure(trial.expanded[solved].mean()) if solved.any() else "",
        "MB": _figure(trial.megabytes),
        "First plan ms": _figure(trial.first_plan_seconds * 1e3),
        "Prepare ms": _figure(trial.preparation_seconds * 1e3),
    }


def _figure(number: float) -> str:
    return "" if math.isnan(number) else f"{number:.0f}" if number >= 100 else f"{number:.3g}"

"""The benchmark's times as a chart."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter

from planner_node.bench.contenders import OURS
from planner_node.bench.trials import Trial
from planner_node.cli.drawing.picture import as_text, save_figure


def draw_times(trials: Sequence[Trial], file: Path) -> None:
    workloads = list(dict.fromkeys(trial.workload for trial in trials))
    figure = Figure(
        figsize=(8, 1 + 0.3 * (len(trials) + len(workloads))), dpi=110, constrained_layout=True
    )
    panels = figure.subplots(len(workloads), sharex=True, squeeze=False)[:, 0]
    for workload, axes in zip(workloads, panels, strict=True):
        own = [trial for trial in trials if trial.workload == workload][::-1]
        for row, trial in enumerate(own):
            colour = "#0969da" if trial.planner.startswith(OURS) else "#6e7781"
            low, median, high = np.percentile(trial.seconds * 1e3, [5, 50, 95])
            axes.plot([low, high], [row, row], color=colour, linewidth=5, alpha=0.35)
            axes.plot(median, row, "o", color=colour)
        axes.set_yticks(range(len(own)))
        axes.set_yticklabels([as_text(trial.planner) for trial in own])
        axes.set(xscale="log", ylim=(-0.7, len(own) - 0.3))
        axes.set_title(as_text(workload), loc="left", fontsize=10)
        axes.grid(axis="x", alpha=0.3)
    panels[-1].xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    panels[-1].set_xlabel("milliseconds a request: median, and 5th to 95th percentile")
    save_figure(figure, file)

"""Writes a sentence on what each of the finer analyses finds in one complete heatmap."""

import numpy as np

from agentgauge.anytime.analyses import balance, cells, difficulty
from agentgauge.anytime.analyses.answers import title
from agentgauge.anytime.analyses.surface import Surface, t_quantile
from agentgauge.wording import count, number


def phi(surface: Surface) -> str:
    (found,) = balance.phi(surface)
    return (
        f"With {title(surface.panel)}, φ is {found.ahead}/{found.pairs}. Talking clearly wins "
        f"{count(found.wins, 'pair')} and seeing {found.losses}, with {found.ties} tied and "
        f"{found.undecided} undecided."
    )


def alpha(surface: Surface) -> str:
    row = balance.alphas(surface)[0]
    level = "" if row.least_alpha == row.most_alpha else f" Ranges {row.plateau} cannot be told apart."
    return (
        f"With {title(surface.panel)}, a sensor range of {row.observation} does best with a radio range of "
        f"{row.communication} (α = {number(row.alpha)}).{level}"
    )


def gradient(surface: Surface) -> str:
    rows = cells.gradients(surface)
    ahead, most = sum(row.difference > 0 for row in rows), max(rows, key=lambda row: row.difference)
    where = (
        f", most of all at sensor range {most.observation} and radio range {most.communication}"
        if ahead
        else ""
    )
    return (
        f"With {title(surface.panel)}, one bit of radio range moves the score more than one of sensor "
        f"range at {ahead:,} of {count(len(rows), 'pair')} of ranges{where}."
    )


def precision(surface: Surface) -> str:
    variation = np.nan_to_num(cells.variation(surface)).max()
    return (
        f"With {title(surface.panel)}, the largest standard error is {number(surface.se.max(), 2)}, and the "
        f"largest coefficient of variation {number(variation, 2)}."
    )


def complexity(surface: Surface) -> str | None:
    """Describe the score's trend with complexity, or return None where the tasks are too few or too alike."""
    if (trend := difficulty.trend(surface)) is None:
        return None
    slope, se, tasks = trend
    if abs(slope) <= t_quantile(tasks - 2) * se:
        return f"With {title(surface.panel)}, the score shows no clear trend with the task's complexity."
    return (
        f"With {title(surface.panel)}, ten more phrases of complexity {'raise' if slope > 0 else 'lower'} "
        f"the score by {number(abs(10 * slope), 2)}."
    )

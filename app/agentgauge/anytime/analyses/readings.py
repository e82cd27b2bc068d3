"""A sentence on what each of the finer analyses finds in one complete heatmap."""

import numpy as np

from agentgauge.anytime.analyses import balance, budget, cells, difficulty
from agentgauge.anytime.analyses.answers import title
from agentgauge.anytime.analyses.surface import Surface, t_quantile
from agentgauge.wording import count, number


def cheapest(surface: Surface, limit: budget.Budget) -> str:
    start, target = f"With {title(surface.panel)},", f"{limit.target_score:g}"
    for choice in budget.cheapest(surface, limit):
        return (
            f"{start} the cheapest way to {target} is a seeing radius of {choice.observation} and a talking "
            f"radius of {choice.communication}. That costs {number(choice.cost)} and scores {choice.score:z.3f}, "
            f"or at least {choice.lower_bound:z.3f}."
        )
    return f"{start} no cell is sure to reach {target}. The best scores {surface.score.max():z.3f}."


def phi(surface: Surface) -> str:
    (found,) = balance.phi(surface)
    return (
        f"With {title(surface.panel)}, φ is {found.ahead}/{found.pairs}. Talking clearly wins "
        f"{count(found.wins, 'pair')} and seeing {found.losses}, with {found.ties} tied and "
        f"{found.undecided} undecided."
    )


def alpha(surface: Surface) -> str:
    row = balance.alphas(surface)[0]
    level = "" if row.least_alpha == row.most_alpha else f" Radii {row.plateau} cannot be told apart."
    return (
        f"With {title(surface.panel)}, a seeing radius of {row.observation} does best with a talking radius of "
        f"{row.communication} (α = {number(row.alpha)}).{level}"
    )


def gradient(surface: Surface) -> str:
    rows = cells.gradients(surface)
    ahead, most = sum(row.difference > 0 for row in rows), max(rows, key=lambda row: row.difference)
    where = (
        f", most of all at seeing radius {most.observation} and talking radius {most.communication}"
        if ahead
        else ""
    )
    return (
        f"With {title(surface.panel)}, H(c) moves the score more than H(o) in {ahead:,} of "
        f"{count(len(rows), 'cell')}{where}."
    )


def precision(surface: Surface) -> str:
    variation = np.nan_to_num(cells.variation(surface)).max()
    return (
        f"With {title(surface.panel)}, the largest standard error is {number(surface.se.max(), 2)}, and the "
        f"largest coefficient of variation {number(variation, 2)}."
    )


def complexity(surface: Surface) -> str | None:
    """None where the tasks are too few or too alike for a trend."""
    if (trend := difficulty.trend(surface)) is None:
        return None
    slope, se, tasks = trend
    if abs(slope) <= t_quantile(tasks - 2) * se:
        return f"With {title(surface.panel)}, the score shows no clear trend with the task's complexity."
    return (
        f"With {title(surface.panel)}, ten more phrases of complexity {'raise' if slope > 0 else 'lower'} "
        f"the score by {number(abs(10 * slope), 2)}."
    )

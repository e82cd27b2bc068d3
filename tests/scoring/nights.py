"""Simulated nightly builds, in which a run's own noise has a deviation of 1.

`python -m tests.scoring.nights` prints the rates in docs/history.md.
"""

from collections import Counter
from functools import partial

import numpy as np

from agentgauge.scoring.builds.history import score_history
from tests.scoring.made import evidence, runs, tree

# The builds, levels and leaves that fall, and the builds and levels that have no runs.
FAULTS = {
    "one level falls, and the bad build lacks another": (np.s_[8:, 0], [np.s_[8, 1]]),
    "all levels fall, and the bad build lacks one": (np.s_[8:], [np.s_[8, 1]]),
    "the build before lacks a level": (np.s_[8:], [np.s_[7, 1]]),
    "levels come and go": (np.s_[8:], [np.s_[8:, 0], np.s_[:4, 1], np.s_[:8, 2]]),
    "the newest build falls": (np.s_[15:], []),
    "one night falls": (np.s_[8], []),
    "one night falls in one level, and lacks another": (np.s_[8, 0], [np.s_[8, 1]]),
}


def history_of(values, seeded=False):
    """`values` is (builds, levels, leaves, runs), with NaN where a run was not made."""
    leaves = [f"x{number}" for number in range(values.shape[2])]
    builds = (
        runs(f"n{night}", scenario=f"level {level}", seeded=seeded, **dict(zip(leaves, cell, strict=True)))
        for night, build in enumerate(np.where(np.isnan(values), None, values))
        for level, cell in enumerate(build)
    )
    return score_history(tree(*leaves), evidence(*builds))


def blamed(history, build):
    """The build is `named` alone, `among` the suspects or `missed`. A drop that leaves it out is `wrong`."""
    if any(f"n{build}" not in drop.suspects for drop in history.drops):
        return "wrong"
    if not history.drops:
        return "missed"
    return "among" if history.drops[0].suspects[1:] else "named"


def planted(chance, falls, gaps=(), shape=(16, 3, 2, 4), size=5):
    """How a drop of `size` deviations is blamed. Half of the histories share their seeds."""
    values = chance.normal(10 * np.arange(shape[1])[:, None, None], 1, shape)
    values[falls] -= size
    for gap in gaps:
        values[gap] = np.nan
    return blamed(history_of(values, seeded=chance.random() < 0.5), np.indices(shape)[0][falls].min())


def noisy_nights(chance, shape, seeded=False, carried=0.0):
    """All of a night's runs share half a deviation of noise, which is correlated by `carried` with the last night's."""
    nights = chance.normal(0, 0.5, shape[0])
    for night in range(1, len(nights)):
        nights[night] = carried * nights[night - 1] + np.sqrt(1 - carried**2) * nights[night]
    return chance.normal(nights[:, None, None, None], 1, shape) + seeded * chance.normal(0, 3, shape[3])


def false_alarm(chance, shape, seeded=False, carried=0.0):
    return bool(history_of(noisy_nights(chance, shape, seeded, carried), seeded).drops)


def skewed_alarm(chance, shape):
    """The score is minus a cost whose distribution is exponential."""
    return bool(history_of(-chance.exponential(1, shape)).drops)


def main(trials=400):
    cases = {name: partial(planted, falls=falls, gaps=gaps) for name, (falls, gaps) in FAULTS.items()}
    for name, falls, shape, size in (
        ("2 deviations", np.s_[14:], (30, 1, 1, 5), 2),
        ("1 deviation", np.s_[14:], (30, 1, 1, 5), 1),
        ("one run a build", np.s_[14:], (30, 1, 1, 1), 5),
        ("one run a build, one night", np.s_[14], (30, 1, 1, 1), 5),
    ):
        cases[name] = partial(planted, falls=falls, shape=shape, size=size)
    for shape in ((60, 1, 1, 3), (60, 1, 1, 10), (60, 1, 1, 30), (60, 3, 2, 3)):
        for seeded in (False, True):
            cases[f"unchanged {shape}, {seeded=}"] = partial(false_alarm, shape=shape, seeded=seeded)
    cases["unchanged, four builds of 30 runs"] = partial(false_alarm, shape=(4, 1, 1, 30))
    cases["unchanged, nights correlated by 0.3"] = partial(false_alarm, shape=(60, 1, 1, 10), carried=0.3)
    cases["unchanged, one skewed run a build"] = partial(skewed_alarm, shape=(60, 1, 1, 1))
    for seed, (name, case) in enumerate(cases.items()):
        chance = np.random.default_rng(seed)
        found = Counter(case(chance) for _ in range(trials))
        print(f"{name}: {', '.join(f'{key} {n / trials:.1%}' for key, n in found.most_common())}", flush=True)


if __name__ == "__main__":
    main()

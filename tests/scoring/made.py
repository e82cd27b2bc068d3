"""Small trees and evidence, written the way a test reads."""

import numpy as np

from agentgauge.records.samples import Evidence, Reduction, Samples, Unit
from agentgauge.records.series import Metric
from agentgauge.scoring.trees.files import parse_tree


def leaf(name, **keys):
    return {"name": name, "metric": name, **keys}


def group(name, *children, **keys):
    return {"name": name, "children": [leaf(c) if isinstance(c, str) else c for c in children], **keys}


def tree(*children, **keys):
    return parse_tree({"name": "Test", "root": group("All", *children, **keys)})


def runs(variant, *, scenario=None, seeded=False, state="finished", kind="run", **metrics):
    """Samples for one run per value. A value is a number, None for none, or a dict by agent."""
    samples = []
    for name, values in metrics.items():
        boolean = any(isinstance(value, bool | np.bool_) for value in values)
        metric = Metric(name, "boolean" if boolean else "number")
        for place, value in enumerate(values):
            key, pairing = f"{scenario}/{state}/{place}", str(place) if seeded else None
            unit = Unit(variant, kind, key, f"r{place}", pairing, scenario, state)
            if value is not None:
                by_agent = value if isinstance(value, dict) else {None: value}
                samples.append(Samples(unit, metric, Reduction.of(by_agent)))
    return samples


def evidence(*parts, variants=None):
    samples = [sample for part in parts for sample in part]
    units = list(dict.fromkeys(sample.unit for sample in samples))
    names = variants or tuple(dict.fromkeys(unit.variant for unit in units))
    return Evidence(names, samples, [unit for unit in units if unit.kind == "run"])


def scores(verdict):
    return {variant.name: variant.score for variant in verdict.variants}


def named(verdict, name):
    return next(variant for variant in verdict.variants if variant.name == name)


def crossed(variant, values, *axes, kind="run", metric="x", **fixed):
    """Samples from an array whose axes are each `scenario`, `task`, `seed`, `run` or `trial`. None is no attempt."""
    samples, described = [], Metric(metric, "boolean" if np.asarray(values).dtype == bool else "number")
    for place, value in np.ndenumerate(values):
        at = {axis: f"{axis[0]}{index}" for axis, index in zip(axes, place, strict=True)} | fixed
        name = at.get("run") or (f"trial {place[-1]}" if "trial" in at else str(place))
        state = at.get("state", "finished")
        unit = Unit(
            variant, kind, f"{place}{fixed}", name, at.get("seed"), at.get("scenario"), state, at.get("task")
        )
        if value is not None:
            samples.append(Samples(unit, described, Reduction.of({None: value})))
    return samples

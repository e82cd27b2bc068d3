"""Runs with measurements, stored through the services."""

import numpy as np

from agentgauge.features.runs import runs
from agentgauge.formats.measurements.posted import Point, series_of
from agentgauge.records.series import Metric, Series


def add_curve(db, caller, project, variant, values, *, metric="depth", state="finished", unit=None, **labels):
    """Add a run with one metric.

    `values` are at steps 0, 1, …: a list, a long array, or a list for each agent. Returns the run's id.
    """
    run_id = runs.start(db, caller, project_id=project, variant=variant, **labels)
    if isinstance(values, np.ndarray):
        series = [Series(Metric(metric, unit=unit), values, np.arange(len(values), dtype=float))]
    else:
        by_agent = values if isinstance(values, dict) else {None: values}
        series = series_of(
            [
                Point(
                    metric, value if isinstance(value, str | bool) else float(value), step, agent, unit=unit
                )
                for agent, own in by_agent.items()
                for step, value in enumerate(own)
            ]
        )
    runs.record_measurements(db, caller, run_id=run_id, series=series)
    runs.change(db, caller, run_id=run_id, state=state)
    return run_id

"""Pins of every view on a furnished project's dashboard, made by address, and a description of what they show."""

from itertools import product

from tests.support.furnished import ANSWERS, call

FEATURES = [
    {"time": time, "agent": agent, "kind": "feature", "name": "hunger", "value": time + start}
    for agent, start in (("Cook", 1), ("Guard", 50))
    for time in (10, 20)
]


def pin_every_view(api, made):
    here = f"/projects/{made.project_id}"
    for salt, heat in product((1, 2), repeat=2):
        cell = {"variant": f"s{salt}h{heat}", "parameters": {"salt": str(salt), "heat": str(heat)}}
        _finish(api, here, cell, "measurements", {"points": [{"metric": "energy", "value": salt + heat / 4}]})
    call(api, "POST", f"{here}/ratings", json={"variant": "s1h1", "answers": ANSWERS})
    run = _finish(api, here, {"variant": "old", "name": "tasting"}, "events", {"events": FEATURES})
    call(api, "POST", f"{here}/comments", json={"tree": made.tree_id, "node": "Energy", "text": "Too high"})
    narrow = "node=Energy&variant=old&variant=new"
    pins = [
        ("", "ranking-chart"),
        ("/verdict", None),
        ("/verdict?all_variants=true&leaf=Energy&weight.Energy=3&first=old&second=new", "waterfall"),
        ("/verdict?all_variants=true", "icicle"),
        ("/verdict?all_variants=true&version=1&drawn=old", "icicle"),
        (f"/verdict?tree={made.tree_id}&{narrow}", "units"),
        (f"/verdicts/{made.verdict_id}", None),
        (f"/verdicts/{made.verdict_id}", "units"),
        ("/history", "line"),
        ("/history?node=Energy", "line"),
        ("/metrics", "chart"),
        ("/metrics?metric=energy&variant=new&by=run", "chart"),
        ("/metrics?metric=energy&variant=old&by=agent", "chart"),
        (f"/metrics?run={made.run_id}", "chart"),
        ("/metrics/heatmap", "chart"),
        ("/metrics/heatmap?show=node:Energy", "chart"),
        ("/metrics/heatmap?show=metric:energy&x=salt&y=heat", "chart"),
        ("/ratings", "bars"),
        ("/ratings?rubric=game", "builds"),
        (f"/journals/{made.run_id}?kind=message", "timeline"),
        (f"/journals/{made.run_id}", "talks"),
        (f"/journals/{run}", "curves-2"),
        (f"/sweeps/{made.sweep_id}", "heatmaps-1"),
        (f"/sweeps/{made.sweep_id}?view=precision", "precision-2"),
        (f"/sweeps/{made.sweep_id}?view=cheapest", "cheapest-overview-1"),
        (f"/trees/{made.tree_id}?node=Energy", "scale-chart"),
    ]
    bodies = [
        {"kind": "chart" if chart else "verdict", "address": here + page, "chart": chart}
        for page, chart in pins
    ]
    frozen = [body | {"frozen": True} for body in bodies[8::3]]
    titled = [body | {"title": "In my own words"} for body in bodies[9::3]]
    for body in (*bodies, *frozen, *titled):
        call(api, "POST", f"/dashboards/{made.dashboard_id}/pins", json=body)
    return call(api, "POST", f"/dashboards/{made.dashboard_id}/links", json={})["url"].split("/")[-2]


def _finish(api, here, run, kind, data):
    run_id = call(api, "POST", f"{here}/runs", json=run)["id"]
    call(api, "POST", f"/runs/{run_id}/{kind}", json=data)
    call(api, "PATCH", f"/runs/{run_id}", json={"state": "finished"})
    return run_id


def shown(contents):
    """Each panel's title and problem, and its chart's title and first column's heading and names."""
    return [[panel["title"], panel["problem"], _outline(panel["chart"])] for panel in contents["panels"]]


def _outline(chart):
    names = chart and sorted({row[0] for row in chart["rows"] if isinstance(row[0], str)})
    return chart and [chart["title"], chart["columns"][0], names]

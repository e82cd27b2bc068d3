"""The History page of 1,000 nightly builds, beside that of 100."""

from collections.abc import Iterable
from contextlib import closing
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from agentgauge.access import credentials
from agentgauge.features.imports import drafts
from agentgauge.features.projects import projects
from agentgauge.features.runs import variants
from agentgauge.features.runs.variants import VariantUpdate
from agentgauge.features.trees import trees
from agentgauge.formats.base import ReadOptions
from agentgauge.scoring.trees.files import parse_tree
from agentgauge.settings import Settings
from agentgauge.store.migrate import open_database
from benchmarks.measure import Figure, best_of
from benchmarks.servers import our_server

METRICS = [f"metric {number}" for number in range(5)]
SCENARIOS = ("bay", "fog", "ice")
SEEDS = range(3)


def measure() -> Iterable[Figure]:
    few, many = _page_seconds(100), _page_seconds(1_000)
    detail = f"{many * 1e3:,.0f} ms against {few * 1e3:,.0f} ms; 3 scenarios × 3 runs × 5 leaves a build"
    yield Figure("History page, 1,000 builds over 100", many / few, at_most=12, detail=detail)


def _page_seconds(builds: int) -> float:
    with TemporaryDirectory() as name:
        folder = Path(name)
        project_id, link = _fill(folder, builds)
        with our_server(folder) as server, server.client() as browser:
            del browser.headers["Authorization"]
            browser.get(f"/sign-in/{link}")

            def load() -> None:
                page = browser.get(f"/projects/{project_id}/history").raise_for_status().text
                if f"first dropped in build {builds // 2}," not in page:
                    raise AssertionError("The page did not find the drop that was planted.")

            # The first load reduces every series and caches that.
            load()
            return best_of(load, times=7)


def _fill(folder: Path, builds: int) -> tuple[int, str]:
    """A project whose first metric drops halfway, and a link that signs in to it."""
    chance, results = np.random.default_rng(0), folder / "results.csv"
    lines = [",".join(["build", "scenario", "seed", *METRICS])]
    for build, scenario, seed in product(range(builds), SCENARIOS, SEEDS):
        values = chance.normal(0.7, 0.03, len(METRICS))
        values[0] -= 0.2 * (build >= builds // 2)
        lines.append(",".join([f"build {build}", scenario, str(seed), *(f"{value:.4f}" for value in values)]))
    results.write_text("\n".join(lines))
    leaves = [{"name": metric, "metric": metric, "scale": {"worst": 0, "best": 1}} for metric in METRICS]
    settings = Settings(database_url=f"sqlite:///{folder / 'agentgauge.db'}", data_folder=folder / "data")
    with closing(open_database(settings.database_url)) as db:
        caller = credentials.administrator(db)
        project_id = projects.create(db, caller, name="Nightlies").id
        drafts.add_paths(db, caller, settings, project_id=project_id, paths=[results], options=ReadOptions())
        trees.create(
            db, caller, project_id=project_id, tree=parse_tree({"root": {"name": "All", "children": leaves}})
        )
        variants.put(
            db, caller, project_id=project_id, name="build 0", change=VariantUpdate(is_baseline=True)
        )
        return project_id, credentials.create_link(db, caller)

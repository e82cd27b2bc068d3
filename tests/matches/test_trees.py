"""Trees that read matches, on the server and in `agentgauge evaluate`."""

import json
from pathlib import Path

import pytest

from agentgauge.errors import Forbidden
from agentgauge.features.matches import matches
from agentgauge.features.samples import samples
from agentgauge.features.summaries import contests
from agentgauge.features.verdicts import saved_verdicts
from agentgauge.matches.league import League
from agentgauge.scoring.trees.files import parse_tree
from agentgauge.scoring.verdicts.verdict import judge
from tests.support.leagues import games
from tests.support.long_projects import shrink
from tests.support.people import add_member

NIGHTS = [
    (f"v{n}", bot, wins - 40 * (n == 4)) for n in range(1, 5) for bot, wins in (("zed", 50), ("random", 85))
]


def document(metric="match.elo", **more):
    return {"name": "T", "root": {"name": "Strength", "metric": metric, **more}}


@pytest.fixture
def add(db, caller, project):
    return lambda *parts: matches.add(
        db, caller, project_id=project, matches=[it for own in parts for it in own]
    )


@pytest.fixture
def evaluate(cli):
    rows = [row for a, b, wins in NIGHTS for row in [f"{a},{b}"] * wins + [f"{b},{a}"] * (100 - wins)]
    Path("games.csv").write_text("\n".join(["winner,loser", *rows]))

    def run(metric, *more):
        Path("tree.json").write_text(json.dumps(document(metric)))
        return cli("evaluate", "tree.json", "games.csv", *more)

    return run


def test_a_tree_that_reads_no_matches_is_told_how_to(evaluate):
    finished = evaluate("win")
    assert finished.code == 2
    assert all(way in finished.err for way in ("games.csv", "match.elo", "agentgauge rank", "--format table"))


def test_the_server_and_the_command_agree_and_gate_no_fixed_opponent(evaluate, add, api, project):
    add(*(games(a, b, wins, 100 - wins) for a, b, wins in NIGHTS))
    api.post(f"/projects/{project}/trees", json=document()).raise_for_status()
    offline = json.loads(evaluate("match.elo", "--json", "--baseline", "last-good").out)
    gate = api.post(f"/projects/{project}/gate").json()
    assert (gate["candidate"], gate["baseline"], gate["outcome"]) == ("v4", "v3", "failed")
    assert gate["headline"] == offline["gate"]["headline"]
    verdict = api.get(f"/projects/{project}/verdict").json()["verdict"]
    intervals = [{it["name"]: it["interval"] for it in own["variants"]} for own in (verdict, offline)]
    assert intervals[0] == {name: pytest.approx(ends) for name, ends in intervals[1].items()}
    history = api.get(f"/projects/{project}/history").json()["history"]
    assert history["variants"] == ["v1", "v2", "v3", "v4"]
    assert [drop["variant"] for drop in history["drops"]] == ["v4"]


def test_the_starter_takes_elo_and_every_page_shows_it(add, api, site, project):
    add(*(games(a, b, wins, 100 - wins) for a, b, wins in NIGHTS))
    assert "match.elo" in site.get(f"/projects/{project}/trees/new").text
    made = api.post(f"/projects/{project}/trees/starter").raise_for_status().json()
    assert "match.elo" in str(made) and "match.win_rate" not in str(made)
    for path in (
        *("", "/verdict", "/verdict?node=Elo", "/history", "/history/build?variant=v4", "/builds"),
        *("/metrics", "/metrics/heatmap", f"/trees/{made['id']}", f"/trees/{made['id']}/weights"),
    ):
        assert site.get(f"/projects/{project}{path}").status_code == 200, path


@pytest.mark.parametrize("scale", [{}, {"scale": {"relative": "higher"}}])
def test_a_long_project_follows_each_new_match_with_few_fits(add, db, caller, project, monkeypatch, scale):
    shrink(monkeypatch)
    tree, names, fits, fit = parse_tree(document(**scale)), [f"v{n}" for n in range(12)], [], League.of
    monkeypatch.setattr(League, "of", lambda matches: fits.append(1) or fit(matches))
    add(*(games(name, "v0", 50, 50) for name in names[1:]))
    for more, winner in (games("v1", "v0", 1), None), (games("v2", "v0", 400), "v2"):
        add(more)
        fits.clear()
        contest = contests.judge(db, caller, project_id=project, tree=tree)
        assert contest.coverage.weighs_all and len(fits) == 1
        whole = judge(
            tree, samples.gather(db, caller, project_id=project, metrics=tree.metrics, variants=names)
        )
        assert contest.verdict.winner == whole.winner == winner
        scores = {variant.name: variant.score for variant in whole.variants}
        assert all(it.score == pytest.approx(scores[it.name]) for it in contest.verdict.variants)


def test_choices_are_leaves_that_a_blind_rater_cannot_read(add, api, db, caller, project):
    add(*(games("A", "B", 9, 1, rater=str(n), criterion="Fun") for n in range(8)))
    api.post(f"/projects/{project}/trees", json=document("choice.win_rate.Fun")).raise_for_status()
    saved = api.post(f"/projects/{project}/verdicts").json()
    rater, tree = add_member(db, caller, project, "rater"), parse_tree(document("choice.win_rate.Fun"))
    verdicts = [contests.judge(db, who, project_id=project, tree=tree).verdict for who in (caller, rater)]
    assert [verdict.outcome for verdict in verdicts] == ["winner", "no_score"]
    assert verdicts[0].headline.endswith("Strength is 90%, against 10%.")
    with pytest.raises(Forbidden):
        saved_verdicts.get(db, rater, verdict_id=saved["id"])

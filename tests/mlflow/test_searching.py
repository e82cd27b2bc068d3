import math
import time
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentgauge.access import credentials
from agentgauge.errors import Refusal
from agentgauge.features.mlflow import queries, runs, searching
from agentgauge.store.paging import Window
from tests.support.people import add_account

FILTERS = [
    "",
    "tags.mlflow.runName = 'ppo 1'",
    'tags."mlflow.runName" != "ppo 1" and params.seed = \'2\'',
    "attributes.run_name LIKE 'p_o%' AND attributes.status = 'FINISHED'",
    "attribute.`run name` ILIKE 'dqn [%'",
    "run_name LIKE 'dqn%'",
    "params.`net/size` != '64'",
    "tags.note = 'rock AND roll'",
    "tags.note IS NULL",
    "params.`net/size` IS NOT NULL",
    "metrics.gain >= -1.5 and metrics.gain < 2e1",
    "metrics.gain != 3",
    "metrics.`agent/scout/gain` = 7",
    "created > 1001 AND attributes.start_time <= 1003",
    "attributes.end_time > 0",
]
ORDERINGS = [["metrics.gain DESC"], ["metrics.gain"], ["params.seed desc", "start_time ASC"], ["run_name"]]


def names(found):
    return [run.info.run_name for run in found]


@pytest.fixture
def client(mlflow):
    return mlflow.MlflowClient()


def test_filters_and_orderings_find_what_mlflows_own_do(mlflow, client, monkeypatch):
    from mlflow.utils.search_utils import SearchUtils

    monkeypatch.setattr(searching, "RUNS_AT_ONCE", 3)
    made = []
    for at, (name, gain) in enumerate([("ppo 1", 3), ("ppo 2", -1.5), ("DQN [b]", math.nan), ("sac", 20)]):
        run = client.create_run(
            "0", 1000 + at, {"note": "rock AND roll"} if at == 1 else {}, name
        ).info.run_id
        points = [("gain", gain, 5, 9), ("gain", 99, 6, 1), ("agent/scout/gain", 7 * at, 5, 0)]
        settings = {"seed": str(at % 2 + 1)} | ({"net/size": str(32 * at)} if at else {})
        client.log_batch(
            run,
            [mlflow.entities.Metric(*point) for point in points],
            [mlflow.entities.Param(*pair) for pair in settings.items()],
        )
        if at % 3:
            client.set_terminated(run)
        made.append(client.get_run(run))
    for text in [*FILTERS, f"run_id IN ('{run}', 'other')", f"attributes.run_id NOT IN ('{run}')"]:
        expected = SearchUtils.sort(SearchUtils.filter(made, text), [])
        assert names(client.search_runs(["0"], text)) == names(expected), text
    for order_by in ORDERINGS:
        assert names(client.search_runs(["0"], order_by=order_by)) == names(SearchUtils.sort(made, order_by))
    assert client.search_runs(["0"])[0].to_dictionary() == made[-1].to_dictionary()


def test_a_script_finds_its_run_by_name_and_resumes_it(mlflow, listed):
    mlflow.set_experiment("Convoy")
    for step in range(2):
        found = mlflow.search_runs(filter_string="tags.mlflow.runName = 'long haul'", max_results=1)
        with mlflow.start_run(None if found.empty else found.run_id[0], run_name="long haul"):
            mlflow.log_metric("gain", step + 5, step=step)
    assert len(listed("runs")) == 1
    assert mlflow.search_runs(search_all_experiments=True)["metrics.gain"].tolist() == [6]


def test_pages_hold_each_run_once_and_a_search_makes_no_project(mlflow, client, api):
    experiments = [client.create_experiment(name) for name in ("Convoy", "Fleet")]
    for number in range(6):
        client.create_run(experiments[number % 2], start_time=1000, run_name=str(number))
    first = client.search_runs(experiments, max_results=3)
    second = client.search_runs(experiments, max_results=3, page_token=first.token)
    assert (names(first), names(second), bool(second.token)) == (["5", "4", "3"], ["2", "1", "0"], False)
    assert client.search_runs(experiments, run_view_type=mlflow.entities.ViewType.DELETED_ONLY) == []
    assert client.search_runs(["0"]) == [] and api.get("/projects").json()["total"] == 2


def test_experiments_keep_their_tags_and_are_found_only_by_their_members(mlflow, client, db, monkeypatch):
    def found(**search):
        return [experiment.name for experiment in client.search_experiments(**search)]

    convoy = client.create_experiment("Convoy", tags={"team": "red", "draft": "yes"})
    client.delete_experiment_tag(convoy, "draft")
    mlflow.set_experiment("Fleet")
    mlflow.set_experiment_tags({"team": "blue"})
    assert client.get_experiment(convoy).tags == {"team": "red"}
    assert (found(), found(order_by=["name"], max_results=1)) == (["Fleet", "Convoy"], ["Convoy"])
    assert found(filter_string="name ILIKE 'f%'") == found(filter_string="tags.team = 'blue'") == ["Fleet"]
    outsider = credentials.create_token(db, add_account(db, "outsider"), name="own")
    monkeypatch.setenv("MLFLOW_TRACKING_TOKEN", outsider.token)
    assert found() == []


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("params.a = '1' OR params.a = '2'", "joined by AND"),
        ("params.a = '1' AND", "cannot be read"),
        ("params.lr = 0.1", "quoted text"),
        ("metrics.gain > '1'", "a number"),
        ("datasets.name = 'iris'", 'cannot search by "datasets.name"'),
        ("colour = 'red'", "run_name"),
    ],
)
def test_a_filter_that_cannot_be_followed_is_refused(text, told):
    with pytest.raises(Refusal, match=told):
        queries.parse(text, [], searching.RUNS)


PIECES = [
    "tags.a",
    "metrics.a",
    "end_time",
    " ",
    "=",
    "<",
    " LIKE ",
    " IN ",
    "(",
    ")",
    "'",
    "'%['",
    "`",
    "1",
    " AND ",
]


@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_any_text_is_a_query_or_a_refusal(text):
    for asked in ((text, []), ("", [text])):
        with suppress(Refusal):
            queries.parse(*asked, searching.RUNS).apply([1, 2], lambda _thing, _field: None)


def test_many_wildcards_take_no_time():
    query, began = queries.parse(f"tags.a LIKE '{'%a' * 50}b'", [], searching.RUNS), time.process_time()
    assert query.apply(["a" * 5000], lambda thing, _field: thing) == []
    assert time.process_time() - began < 2


def test_a_search_reads_only_the_runs_that_it_needs(db, caller, project, monkeypatch):
    notes = ["50%_off", "50%_OFF", 'say "hi"', "a\\b", "naïve", "", "tab\t", "a/b"]
    for at, note in enumerate(notes):
        made = runs.create(
            db, caller, experiment=str(project), name=f"r{at}", start_time=at + 1, tags={"note": note}
        )
        runs.log(db, caller, run=made.id, parameters=[("note", note)])
    read, view_of = set(), runs.view_of
    monkeypatch.setattr(
        runs, "view_of", lambda session, row, details: read.add(row.name) or view_of(session, row, details)
    )
    monkeypatch.setattr(searching, "RUNS_AT_ONCE", 2)

    def search(text, window):
        read.clear()
        page = searching.search_runs(
            db, caller, within=[str(project)], filter_text=text, order_by=(), window=window
        )
        return [run.name for run in page.items], page.total > window.offset + window.limit

    for at, note in enumerate(notes):
        assert search(f"tags.note = '{note}' AND params.note = '{note}'", Window()) == ([f"r{at}"], False)
    assert read == {"r7"}
    assert (search("tags.mlflow.runName = 'r1'", Window()), read) == ((["r1"], False), {"r1"})
    assert (search("", Window(2, 2)), read) == ((["r5", "r4"], True), {"r5", "r4"})
    assert (search("status = 'RUNNING'", Window(2)), read) == ((["r7", "r6"], True), {"r7", "r6", "r5", "r4"})
    assert search("status = 'RUNNING'", Window(2, 6)) == (["r1", "r0"], False)

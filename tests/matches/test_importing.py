import io
from contextlib import closing
from datetime import UTC, datetime

import msgspec
import pytest

from agentgauge.features.archives import backups
from agentgauge.features.matches import leagues, listing, matches
from agentgauge.records.matches import Match, Side
from agentgauge.store import matches as stored_matches
from agentgauge.store.migrate import open_database
from agentgauge.store.paging import Window
from tests.matches.test_keeping import assert_same, game, mixed

HEADER = "white,black,result\n"
EARLY = HEADER + "A,B,1-0\n" * 3 + "B,A,1/2-1/2\nA,C,*\n"
LATER = EARLY.replace("*", "0-1") + "A,B,1-0\nC,D,1-0\n"


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr(stored_matches, "MATCHES_IN_CHUNK", 4)


@pytest.fixture
def add(api, project):
    def add(files, to=project, data=None, **query):
        named = files if isinstance(files, dict) else {"league.csv": files}
        sent = [("file", each) for each in named.items()]
        return api.post(f"/projects/{to}/imports", files=sent, data=data, params=query).json()

    return add


@pytest.fixture
def held(api, project):
    """Each player's finished games."""
    return lambda: {p["name"]: p["games"] for p in api.get(f"/projects/{project}/ranking").json()["players"]}


def fates(done):
    return [done["summary"]["matches"][key] for key in ("total", "new", "updated", "unfinished")]


def test_a_preview_says_what_was_understood_and_stores_nothing(api, site, project, add, held):
    draft = add(EARLY, preview=True)
    page = site.get(f"/projects/{project}/imports/{draft['id']}").text
    for words in ("Ready to add 5 matches among 3 players.", "1 of them is unfinished", "Player (found)"):
        assert words in page
    assert held() == {} and api.get(f"/projects/{project}/variants").json()["total"] == 0
    api.post(f"/imports/{draft['id']}/confirm").raise_for_status()
    assert held() == {"A": 4, "B": 4, "C": 0}
    assert api.get(f"/projects/{project}/runs").json()["total"] == 0


def test_a_bad_row_keeps_all_the_files_out(api, project, add, held):
    problem = add({"good.csv": EARLY, "bad.csv": LATER + "A,B,banana\n"})
    assert "bad.csv, line 9" in problem["detail"]
    assert held() == {} and api.get(f"/projects/{project}/variants").json()["total"] == 0


def test_a_file_that_comes_again_or_has_grown_counts_each_game_once(api, project, add, held):
    assert fates(add(EARLY)) == [5, 5, 0, 1]
    assert fates(add(EARLY)) == [5, 0, 0, 1]
    api.patch(f"/projects/{project}/matches", json={"matches": [1], "left_out": True})
    assert fates(add(LATER)) == [7, 2, 1, 0]
    assert fates(add(EARLY)) == [5, 0, 0, 1]
    assert fates(add(HEADER + "A,B,1-0\n")) == [1, 0, 0, 0]
    assert fates(add(LATER + "A,D,*\n")) == [8, 1, 0, 1]
    assert held() == {"A": 5, "B": 4, "C": 2, "D": 1}
    assert fates(add(LATER, data={"keep_both": "true"})) == [7, 7, 0, 0]


def test_equal_short_files_of_other_names_all_count_and_a_copy_among_them_does_not(add, held):
    one = HEADER + "A,B,1-0\n"
    assert fates(add({"1.csv": one, "2.csv": one, "2 (1).csv": one + "B,A,1-0\n"})) == [4, 3, 0, 0]
    assert held() == {"A": 3, "B": 3}
    assert "too short to be sure" in add({"3.csv": one})["summary"]["warnings"][0]


def test_a_renamed_player_is_known_in_the_grown_file(api, project, add, held):
    add(EARLY)
    variant = api.post(f"/projects/{project}/variants", json={"name": "A"}).json()
    api.patch(f"/variants/{variant['id']}", json={"name": "Alpha"})
    add(LATER)
    assert held() == {"Alpha": 6, "B": 5, "C": 2, "D": 1}


def test_undo_takes_out_what_only_that_import_gave_and_a_purge_the_rest(api, project, add, held):
    def names():
        return {variant["name"] for variant in api.get(f"/projects/{project}/variants").json()["items"]}

    first, second = add(EARLY)["id"], add(LATER)["id"]
    early, later = {"A": 4, "B": 4, "C": 0}, {"A": 6, "B": 5, "C": 2, "D": 1}
    for action, import_id, expected in [
        ("undo", second, early),
        ("undo", first, {}),
        ("redo", second, later),
        ("redo", first, later),
        ("undo", first, later),
        ("undo", second, {}),
    ]:
        api.post(f"/imports/{import_id}/{action}").raise_for_status()
        assert (held(), names()) == (expected, set(expected))
    assert fates(add(EARLY)) == [5, 5, 0, 1]
    api.post(f"/imports/{first}/redo")
    assert held() == early
    api.post(f"/projects/{project}/purge", json={"confirm": "Harbour"}).raise_for_status()
    assert (held(), api.post(f"/imports/{second}/redo").status_code) == (early, 404)


ODD = [
    *mixed(40),
    game("=A+B, Jr", "'quoted\"", None, date=datetime(2026, 1, 2, 3, 4, 5, 6, UTC), order="nothing"),
    game("1", "007", 0.5, seed="01", scenario="-x", video_url="https://example.org/?a=1,2"),
    game("NA", "None", seed="null", scenario="none"),
    Match((Side(("A", "A"), None, 3.0), Side(("A",), None, 1e-7))),
    Match((Side(("A", "B"), 2.0, 2.0),)),
    Match((Side(("A", "A"), None),)),
    game("A", "B", rater="Ann", criterion="fun"),
    game("A", "B", rater="Ann"),
]


@pytest.mark.parametrize("league", ["games", "together", "choices:fun", "choices"])
def test_an_export_imports_as_the_same_matches(db, caller, api, project, add, league):
    def listed(project_id):
        page = listing.list_matches(db, caller, project_id=project_id, window=Window(), league=league)
        return [{**msgspec.to_builtins(match), "number": None} for match in page.items]

    matches.add(db, caller, project_id=project, matches=ODD)
    exported = api.get(f"/projects/{project}/matches.csv", params={"league": league}).content
    other = api.post("/projects", json={"name": "Other"}).json()["id"]
    assert add(exported, to=other).get("detail") is None
    assert listed(other) == listed(project)


def test_an_export_adds_nothing_to_its_own_project(db, caller, api, project, add):
    matches.add(db, caller, project_id=project, matches=list(mixed(120)))
    matches.leave_out(db, caller, project_id=project, numbers=[7])
    assert fates(add(api.get(f"/projects/{project}/matches.csv").content)) == [119, 0, 0, 0]


def test_an_archive_carries_matches_with_their_marks_and_their_imports(db, caller, api, project, add):
    matches.add(db, caller, project_id=project, matches=ODD, collector="arena")
    add(EARLY), add(LATER)
    matches.leave_out(db, caller, project_id=project, numbers=[2])
    archive = io.BytesIO(api.get(f"/projects/{project}/archive").content)
    copy = api.post("/archives", files={"file": ("project.zip", archive)}).json()["id"]
    for league in ("games", "together", "choices:fun"):
        assert_same(*(leagues.load(db, caller, project_id=each, league=league) for each in (copy, project)))
    assert not leagues.is_early(db, caller, project_id=copy)
    assert fates(add(LATER + "A,B,0-1\n", to=copy)) == [8, 1, 0, 0]


def test_the_command_says_what_became_of_the_matches(cli, tmp_path):
    (tmp_path / "league.csv").write_text(EARLY)
    assert (
        'Added 5 matches among 3 players to "Arena".' in cli("import", "league.csv", "--project", "Arena").out
    )
    (tmp_path / "league.csv").write_text(LATER)
    assert (
        "Matches: 2 new, 1 updated and 4 already here."
        in cli("import", "league.csv", "--project", "Arena").out
    )


def test_a_restored_backup_has_the_matches_and_numbers_on(
    db, caller, settings, project, new_database, tmp_path
):
    matches.add(db, caller, project_id=project, matches=ODD)
    backups.back_up(db, settings, path=tmp_path / "b")
    elsewhere = settings.model_copy(update={"database_url": new_database()})
    with closing(open_database(elsewhere.database_url)) as restored, (tmp_path / "b").open("rb") as content:
        backups.restore(restored, elsewhere, content=content, file_name="b")
        assert_same(*(leagues.load(each, caller, project_id=project) for each in (restored, db)))
        assert (
            matches.add(restored, caller, project_id=project, matches=[game("A", "B")]).first == len(ODD) + 1
        )

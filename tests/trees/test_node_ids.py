"""A node keeps its id from version to version, and its comments follow it."""

from contextlib import closing
from datetime import datetime

import pytest
import sqlalchemy as sa
from alembic import command
from alembic.config import Config

from agentgauge import bundled
from agentgauge.features.trees import trees
from agentgauge.features.verdicts import saved_verdicts
from agentgauge.features.verdicts.verdicts import VerdictQuestion
from agentgauge.scoring.trees.files import parse_tree, to_document
from agentgauge.scoring.trees.matching import carried_ids
from agentgauge.store.database import Database
from agentgauge.store.migrate import open_database
from agentgauge.store.tables.trees import TreeRow, TreeVersionRow
from tests.scoring.made import group, leaf, tree
from tests.support.forms import visit
from tests.support.projects import add_rivals

BEFORE = tree(group("G", "a", "b"), group("H", leaf("red", metric="m", agents="r"), leaf("all", metric="m")))
G, H = to_document(BEFORE)["root"]["children"]


@pytest.mark.parametrize(
    ("after", "renamed", "new"),
    [
        (tree(group("K", leaf("x", metric="a", weight=3), "b"), H), {"K": "G", "x": "a"}, []),
        (tree(group("G", leaf("b", metric="a"), leaf("a", metric="b")), H), {"a": "b", "b": "a"}, []),
        (tree(G | {"name": "H"}, H | {"name": "G"}), {"G": "H", "H": "G"}, []),
        (parse_tree({"root": group("Top", G, H)}), {"Top": "All"}, []),
        (tree(group("Both", G, H), "c"), {}, ["Both", "c"]),
        (tree("a", group("G", leaf("b", scale="reciprocal"), "c"), H), {}, ["c"]),
        (tree(G, group("H", leaf("all", metric="m", agents="r"))), {"all": "red"}, []),
        (tree(group("G", leaf("a", metric="other"), "b"), H), {}, ["a"]),
        (tree(group("G", leaf("x", metric="a"), leaf("y", metric="a"), "b"), H), {}, ["x", "y"]),
        (tree(group("G", leaf("x", metric="a", scale="reciprocal"), "b"), H), {}, ["x"]),
        (tree(group("K", "a", "c"), H), {}, ["K", "c"]),
        (tree(group("G", "c"), "a", "b", H), {}, ["G", "c"]),
    ],
)
def test_a_file_keeps_only_the_nodes_that_are_the_same_beyond_doubt(after, renamed, new):
    ids = {node.name: place for place, node in enumerate(BEFORE.root.walk())}
    kept = [node.name for node in after.root.walk() if node.name not in new]
    assert carried_ids(BEFORE, ids, after) == {name: ids[renamed.get(name, name)] for name in kept}


@pytest.fixture
def stored(db, caller, project):
    return add_rivals(db, caller, project)


@pytest.fixture
def editor(site, project, stored):
    return visit(site, f"/projects/{project}/trees/{stored.id}")


@pytest.fixture
def ids(db, caller, stored):
    return lambda: trees.get(db, caller, tree_id=stored.id).node_ids


def test_the_editor_keeps_ids_through_swapped_names_moves_and_other_metrics(editor, ids):
    assert ids() == {"Overall": 1, "Speed": 2, "Care": 3}
    page = editor.press("Speed").press("Care", name="Spare").press("Spare", name="Speed")
    page = page.press("Move down", name="Care", metric="pace").press("Undo").press("Redo")
    assert 'Renamed "Speed" to "Care".' in page.text
    page = page.press("YAML")
    page.press("Save", yaml=page.value("yaml").replace("name: Speed", "name: Heed"))
    assert ids() == {"Overall": 1, "Heed": 3, "Care": 2}


def test_a_deleted_nodes_id_passes_to_no_other_but_comes_back_with_its_version(site, editor, ids):
    page = editor.press("Care").press("Delete").press("Apply", new_metric="care").press("Save", name="Care")
    assert ids() == {"Overall": 1, "Speed": 2, "Care": 4}
    page.press("Delete").press("Save").press("Apply", new_metric="care").press("Save")
    assert ids() == {"Overall": 1, "Speed": 2, "care": 5}
    visit(site, f"{editor.url}/versions").press("Go back to version 1")
    assert ids() == {"Overall": 1, "Speed": 2, "Care": 3}
    visit(site, f"{editor.url}?version=2").press("Save")
    assert ids() == {"Overall": 1, "Speed": 2, "Care": 4}


@pytest.mark.parametrize("damaged", ['{"Speed": 2, "Care": 2}', '{"Speed": 4}', "[2]"])
def test_a_draft_with_damaged_ids_is_refused(editor, ids, damaged):
    assert "Open the tree again" in editor.press("Save", name="Top", node_ids=damaged).text
    assert "Top" not in ids()


def test_comments_follow_their_nodes_and_say_when_one_has_gone(api, site, db, caller, project, stored):
    here = f"/projects/{project}/comments"
    live = {"tree": stored.id}
    saved = {"verdict": saved_verdicts.save(db, caller, project_id=project, question=VerdictQuestion()).id}
    for topic in (live, saved):
        for node in ("Speed", "Care"):
            api.post(here, json=topic | {"node": node, "text": f"On {node}"})

    def put(**names):
        document = to_document(stored.tree)
        leaves = document["root"]["children"]
        document["root"]["children"] = [n | {"name": names[n["name"]]} for n in leaves if n["name"] in names]
        assert api.put(f"/trees/{stored.id}", json=document).json()["tree"] == document

    def found(topic, **narrowed):
        items = api.get(here, params=topic | narrowed).json()["items"]
        return [(c["text"], c["topic"]["node"], c["node_renamed_to"], c["node_gone"]) for c in items]

    put(Speed="Care", Care="Speed")
    assert found(live, node="Care") == [("On Speed", "Care", None, False)]
    assert found(live, node="Care", version=1) == [("On Care", "Care", "Speed", False)]
    assert found(saved, node="Care") == [("On Care", "Care", "Speed", False)]

    put(Speed="Pace")
    assert found(live) == [("On Care", "Speed", None, True), ("On Speed", "Pace", None, False)]
    assert found(live, node="Speed") == [("On Care", "Speed", None, True)]
    assert found(saved, node="Pace") == [("On Speed", "Speed", "Pace", False)]
    assert found(live, node="Never") == []
    assert "on Speed (gone from the tree)" in visit(site, f"/projects/{project}/verdict").text
    assert (
        "on Speed (renamed to Pace)" in visit(site, f"/projects/{project}/verdicts/{saved['verdict']}").text
    )


def test_a_comment_typed_before_two_nodes_swap_names_is_on_the_node_that_was_shown(
    api, site, project, stored
):
    page = visit(site, f"/projects/{project}/verdict")
    document = to_document(stored.tree)
    speed, care = document["root"]["children"]
    speed["name"], care["name"] = "Care", "Speed"
    api.put(f"/trees/{stored.id}", json=document)
    assert "on Care" in page.press("Comment", text="Too slow", node="Speed").text


def test_an_upgrade_numbers_stored_versions_and_ties_comments_to_the_nodes_they_were_on(settings):
    versions = [
        tree("a", "b"),
        tree(leaf("b", metric="a"), leaf("a", metric="b")),
        tree(leaf("b", metric="mended")),
        tree(leaf("b", metric="mended"), leaf("a", metric="b")),
        tree("a", "b"),
    ]
    with closing(Database(settings.database_url)) as old, old.migrating() as connection:
        (newest := sa.MetaData()).reflect(connection)
        newest.drop_all(connection)
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(bundled.folder("migrations")))
        command.upgrade(config, "0003")

        def insert(name, day=1, **values):
            table = sa.Table(name, sa.MetaData(), autoload_with=connection)
            moment = datetime.fromisoformat(f"2024-01-{day:02}")
            blanks = {str: "", int: 1, bool: False, bytes: b"", object: {}, datetime: moment}
            needed = {c.name: blanks[c.type.python_type] for c in table.c if not c.nullable}
            connection.execute(table.insert().values(needed | values))

        insert("projects")
        insert("trees", version=len(versions))
        for number, each in enumerate(versions, start=1):
            insert("tree_versions", day=2 * number, version=number, document=to_document(each))
        insert("saved_verdicts", tree_version=2)
        for number, day in enumerate((3, 5, 9), start=1):
            insert("comments", day=day, id=number, tree_id=1, node="a")
        insert("comments", day=20, id=4, saved_verdict_id=1, node="a")
        insert("comments", id=5, tree_id=1)

    with closing(open_database(settings.database_url)) as db, db.read() as session:
        numbered = session.scalars(sa.select(TreeVersionRow.node_ids).order_by(TreeVersionRow.version)).all()
        assert [(ids["All"], ids.get("a"), ids["b"]) for ids in numbered] == [
            (1, 2, 3),
            (1, 3, 2),
            (1, None, 2),
            (1, 4, 2),
            (1, 2, 3),
        ]
        assert session.get_one(TreeRow, 1).last_node_id == 4
        assert session.scalars(sa.text("SELECT node_id FROM comments ORDER BY id")).all() == [
            2,
            3,
            4,
            3,
            None,
        ]

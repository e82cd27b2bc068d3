import json
from pathlib import Path

import pytest

from tests.journal.makers import DOCK


@pytest.fixture
def dock(cli):
    Path("dock.jsonl").write_text("\n".join([*map(json.dumps, DOCK), "[bold]Shutting down"]))
    return "dock.jsonl"


def test_json_has_the_figures_and_the_file_lines_behind_them(cli, dock):
    found = json.loads(cli("journal", dock, "--json").out)
    assert (found["events"], found["duration"], found["agents"]) == (14, 120, ["Clerk", "Pilot"])
    assert found["messages"] == {"Clerk": 1, "Pilot": 2}
    assert (found["figures"]["knowledge_share"], found["figures"]["global_goal_share"]) == (0.5, None)
    assert found["lines"]["knowledge_share"] == {"count": 2, "first": [3, 4]}
    assert "line 15" in found["warnings"][0]


def test_the_text_gives_the_answer_then_each_criterion_then_the_unread_lines(cli, dock):
    done = cli("journal", dock, "--gap", 5)
    assert done.out.startswith("14 events of 2 agents over 2 min, with 3 messages in 3 interactions.")
    for expected in ("b. Knowledge: 2, Medium", "fuel 20 → 25 (+5)", "Pilot: berth", '"[bold]Shutting down"'):
        assert expected in done.out
    assert "1 line could not be read" in done.err


def test_a_table_of_measurements_is_refused_with_what_a_journal_needs(cli):
    Path("scores.csv").write_text("variant,score\nA,1\n")
    done = cli("journal", "scores.csv")
    assert (done.code, "agent column" in done.err, "--pattern" in done.err) == (2, True, True)

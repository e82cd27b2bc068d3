"""Files that are larger than what is held at once."""

import pytest

from agentgauge.formats import points
from agentgauge.formats.tables import delimited

ROWS = 30_000


@pytest.fixture(autouse=True)
def little_held(monkeypatch):
    monkeypatch.setattr(points, "HELD_POINTS", 5_000)
    monkeypatch.setattr(delimited, "PIECE_BYTES", 1 << 13)


def test_interleaved_runs_come_in_parts_that_join_to_the_whole(read_saved):
    rows = [(row % 3, row, f"bee-{row * 7 % 1001}", row / 8, f"mood {row % 11}") for row in range(ROWS)]
    read = read_saved("run,step,agent,gain,mood\n" + "".join(",".join(map(str, row)) + "\n" for row in rows))
    assert len(read.runs) == 3 and len(read.parts) > 9
    by_run = sorted(rows)
    assert read.points("gain") == [(step, agent, gain) for _, step, agent, gain, _ in by_run]
    assert [mood for run in read.values("mood")["trial"] for mood in run] == [row[4] for row in by_run]


def test_the_last_row_can_change_how_every_part_is_read(read_saved):
    read = read_saved(
        "step;gain;cost\n" + "".join(f"{n};1.250;7\n" for n in range(ROWS)) + f"{ROWS};0,5;7 kJ\n"
    )
    assert len(read.parts) > 1
    assert read.values("gain") == {"trial": [[1250] * ROWS + [0.5]]}
    assert {part.series[1].metric.type for part in read.parts} == {"category"}
    assert f"line {ROWS + 2}," in read.metrics["cost"].misfit


def test_line_breaks_in_cells_survive_the_cuts_and_lines_are_still_counted(read_saved):
    rows = "".join(f'{n},"one\r\r\ntwo é\r\r\nthree",1\r\r\n' for n in range(ROWS))
    read = read_saved(f"step,remark,gain\r\r\n{rows}{ROWS},x,oops")
    assert read.values("remark") == {"trial": [["one\ntwo é\nthree"] * ROWS + ["x"]]}
    assert f"line {3 * ROWS + 2}," in read.metrics["gain"].misfit

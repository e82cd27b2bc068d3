"""Files that are cut off, and rows whose cells have moved."""

import json

import pytest

from agentgauge.errors import BadInput

ROWS = [(1, 0.125, "calm, then fast"), (2, 0.375, 'said "go"\nand went'), (3, 0.875, "slow, lost")]
QUOTED = [f'{step},{reach},"{note.replace(chr(34), 2 * chr(34))}"\n' for step, reach, note in ROWS]
WRITTEN = {
    "csv": ["step,reach,note\n", *QUOTED],
    "json": [
        "",
        *(json.dumps(dict(zip(("step", "reach", "note"), row, strict=True))) + "\n" for row in ROWS),
    ],
}


@pytest.mark.parametrize("kind", WRITTEN)
def test_wherever_a_file_is_cut_no_part_of_a_number_is_read(read_saved, kind):
    lines = WRITTEN[kind]
    for whole in (1, 2):
        start, row = "".join(lines[: whole + 1]), lines[whole + 1]
        for length in range(1, len(row) - 1):
            read = read_saved(start + row[:length])
            [values] = read.values("reach")["trial"]
            assert values == [reach for _, reach, _ in ROWS[: len(values)]], row[:length]
            if len(values) == whole:
                assert any("cut off" in warning for warning in read.warnings), row[:length]
            else:
                assert kind == "csv" and row[:length].count(",") >= 2


def test_a_cut_far_into_a_file_is_found(read_saved):
    text = "step,reach,cost\n" + "".join(f"{step},0.75,1\n" for step in range(30_000)) + "30000,0."
    read = read_saved(text)
    assert read.values("reach") == {"trial": [[0.75] * 30_000]}
    assert "line 30002: the file is cut off" in read.warnings[0]


def test_a_name_that_is_cut_makes_no_variant(read_saved):
    assert read_saved("variant,seed,reach\nscout,1,2\nscout,2,3\nsco").variants == ["scout"]


def test_a_short_last_row_stays_where_other_rows_are_short(read_saved):
    read = read_saved("step,reach,note\n1,2\n2,3,fine\n3,4")
    assert read.values("reach") == {"trial": [[2, 3, 4]]}


def test_a_stray_quote_is_not_taken_for_a_cut(read_saved):
    with pytest.raises(BadInput, match="line 3: a quote opens here"):
        read_saved('variant,reach\nold,1\n"new,2\nnewer,3\nnewest,4')


@pytest.mark.parametrize(
    "text",
    [
        "run,note,reach,extra\n1,calm,4,\n2,doors 3,4,7,\n3,calm,5,\n",
        "run,note,reach,extra,more\n1,calm,4,,\n2,doors 3,4,7,,\n3,calm,5,1,1\n",
        "run,note,reach,\n1,calm,4,\n2,doors 3,4,7,\n3,calm,5,\n",
        "run,note,reach,extra\n1,calm,4,,\n2,doors 3,4,7,,\n3,calm,5,,\n",
        "run,reach,extra\n1,4,\n2,1,250,\n",
    ],
)
def test_cells_that_moved_into_blank_columns_are_refused(read_saved, text):
    with pytest.raises(BadInput, match=r"line 3: this row has \d cells"):
        read_saved(text)


@pytest.mark.parametrize("rows", ["1,4,1\n2,7,1,\n3,5,1\n", "1,4,,\n2,7,1,\n3,5,,\n", "1,4,\n2,7,,,\n3,5,\n"])
def test_spare_separators_that_moved_nothing_are_let_pass(read_saved, rows):
    assert read_saved("run,reach,extra\n" + rows).values("reach") == {"trial": [[4], [7], [5]]}

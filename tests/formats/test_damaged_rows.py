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


def noted(notes, separator=","):
    rows = (f"old,{seed},0.5,".replace(",", separator) + note for seed, note in enumerate(notes))
    return "\n".join(["variant,seed,reach,note".replace(",", separator), *rows, ""])


@pytest.mark.parametrize("separator", ",\t")
@pytest.mark.parametrize(("between", "closing"), [(0, 'a 5" nail'), (3, '"fine"'), (9000, '"open')])
def test_rows_between_two_stray_quotes_are_not_lost(read_saved, separator, between, closing):
    text = noted([*["calm"] * 200, '"open', *["calm"] * between, closing, "calm"], separator)
    with pytest.raises(BadInput, match=f"line 202: a quote opens here .* down to line {203 + between}"):
        read_saved(text)


def test_rows_that_are_in_proper_quotes_are_pointed_out(read_saved):
    read = read_saved(noted(["calm", "calm", '"', "calm", '"', "calm"]))
    assert any("line 4: a quote opens here and closes on line 6" in it for it in read.warnings)


@pytest.mark.parametrize(
    "note", ['"went\nleft, right, up, down"', '"said\n"go" and went"', '"a ""b""\n\n1, 2, 3, 4" ']
)
def test_text_of_several_lines_is_not_taken_for_rows(read_saved, note):
    read = read_saved(noted(["calm", note, "calm"]))
    assert (read.values("reach"), list(read.warnings)) == ({"old": [[0.5]] * 3}, [])


@pytest.mark.parametrize("before", [2, 300])
def test_a_row_that_was_commented_out_does_not_count(read_saved, before):
    rows = "".join(f"{seed},old,1\n" for seed in range(before))
    read = read_saved(f"seed,variant,reach\n{rows}#998,old,50\n# again, with care, later\n999,old,1\n")
    assert read.values("reach") == {"old": [[1]] * (before + 1)} and read.variants == ["old"]
    [warning] = read.warnings
    assert f'line {before + 2}: this row starts with "#", so it was left out' in warning


@pytest.mark.parametrize("before", [2, 300])
@pytest.mark.parametrize(
    "header", ["variant,seed,cost,reach", "variant,seed,cost", "seed,variant,speed,reach"]
)
def test_joined_files_whose_columns_differ_are_refused(read_saved, before, header):
    rows = "".join(f"old,{seed},1,50\n" for seed in range(before))
    with pytest.raises(BadInput, match=f"line {before + 2}: this row is another header"):
        read_saved(f"variant,seed,reach,cost\n{rows}{header}\nnew,1,50,1\n")


def test_a_name_may_start_like_a_comment(read_saved):
    read = read_saved("variant,seed,reach\n#11,1,2\n#12,1,3\n")
    assert (read.variants, list(read.warnings)) == (["#11", "#12"], [])
    read = read_saved("variant,seed,reach\nmain,1,2\nmain,2,2\n#12,1,3\n")
    assert set(read.variants) == {"main", "#12"} and "line 4: this row starts with" in read.warnings[0]


def test_a_spreadsheet_s_error_makes_no_comment(read_saved):
    read = read_saved("cost,seed,reach\n5,1,2\n6,2,3\n#N/A,3,4\n#DIV/0!,4,5\n7,5,6\n")
    assert read.values("reach") == {"trial": [[2], [3], [4], [5], [6]]}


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

"""However a table was saved, it reads like the clean one."""

import contextlib
import csv
import io
import unicodedata

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from agentgauge.errors import BadInput

CLEAN = "variant,seed,durée\nGarçon,1,1250.5\nGarçon,2,-0.25\nold guard,1,3\n"
EXPECTED = {"Garçon": [[1250.5], [-0.25]], "old guard": [[3]]}
LINES = CLEAN.splitlines()
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


def each_line(template):
    return "".join(template.format(line) + "\n" for line in LINES)


SAVED = {
    "utf-8 with a mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "utf-16 without a mark": CLEAN.encode("utf-16-be"),
    "utf-32": CLEAN.encode("utf-32"),
    "cp1252": CLEAN.encode("cp1252"),
    "decomposed accents": unicodedata.normalize("NFD", CLEAN),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR CR LF": CLEAN.replace("\n", "\r\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "decimal commas": EUROPEAN,
    "thousands points": EUROPEAN.replace("1250", "1.250"),
    "thousands spaces": EUROPEAN.replace("1250", "1\u202f250"),
    "thousands commas": CLEAN.replace("1250.5", '"1,250.5"'),
    "quoted decimal commas": CLEAN.replace("1250.5", '"1250,5"').replace("-0.25", '"-0,25"'),
    "a typographic minus": CLEAN.replace("-", "−"),
    "spaces after commas": CLEAN.replace(",", ", "),
    "all in quotes": each_line('"{}"').replace(",", '", "'),
    "whole lines in quotes": each_line('"{}"'),
    "whole lines in quotes, padded": each_line('"{}";;').replace("old guard", '""old guard""'),
    "a title": "Night run, second try\n\n" + CLEAN,
    "a padded title": "Night run;;\n;;\n" + EUROPEAN,
    "export details": "Experiment:,patrol\nRows:,3\n\n" + CLEAN,
    "group names": "Setup,,Outcome\n" + CLEAN,
    "a row of units": CLEAN.replace("durée\n", "durée\n,,s\n"),
    "comments": "# made by hand, 2 tries\n" + CLEAN + "# end\n",
    "a separator line": "sep=;\n" + EUROPEAN,
    "empty rows": CLEAN.replace("\n", "\n\n,,\n"),
    "a trailing separator": each_line("{},"),
    "an index": "".join(f"{index - 1 if index else ''},{line}\n" for index, line in enumerate(LINES)),
    "an index saved twice": "".join(f"{index or 'Unnamed: 0'},{line}\n" for index, line in enumerate(LINES)),
    "R's row names": "".join(
        f"{index},{line}\n" if index else f"{line}\n" for index, line in enumerate(LINES)
    ),
    "two files joined": "\n".join([*LINES[:2], "\ufeff" + LINES[0], *LINES[2:]]),
    "a code fence": f"```csv\n{CLEAN}```\n",
    "a Markdown table": each_line("| {} |")
    .replace(",", " | ")
    .replace("durée |\n", "durée |\n|---|--:|--:|\n"),
    "terminal colours": CLEAN.replace("old guard", "\x1b[1;32mold guard\x1b[0m"),
}


@pytest.mark.parametrize("way", SAVED)
def test_reads_like_the_clean_file(read_saved, way):
    read = read_saved(SAVED[way])
    assert read.values("durée") == EXPECTED
    assert ([run.seed for run in read.runs], list(read.metrics), read.warnings) == (
        ["1", "2", "1"],
        ["durée"],
        [],
    )


def test_another_script_is_guessed_aloud_and_can_be_named(read_saved):
    saved = "вариант,доверие игрока\nосторожный стражник,1\nбыстрый разведчик,2\n".encode("cp1251")
    guessed = read_saved(saved, roles={"вариант": "variant"})
    assert guessed.variants == ["осторожный стражник", "быстрый разведчик"]
    assert "--encoding" in guessed.warnings[0]
    assert read_saved("variant,x\nŁódź,1\n".encode("cp1250"), encoding="cp1250").variants == ["Łódź"]


@pytest.mark.parametrize(
    ("names", "encoding"),
    [
        (["Łódź", "żółć", "mały"], "cp1250"),
        (["Dvořák", "útěk"], "cp1250"),
        (["Søren", "Hélène", "Zoë"], "cp1252"),
        (["flow m³", "£5", "¿qué?", "cœur"], "cp1252"),
    ],
)
def test_central_european_names_are_told_from_western_ones(read_saved, names, encoding):
    read = read_saved("".join(["variant,x\n", *(f"{name},1\n" for name in names)]).encode(encoding))
    assert read.variants == names
    assert any("cp1250" in warning for warning in read.warnings) == (encoding == "cp1250")


def test_an_accent_far_into_the_file_decides_the_encoding(read_saved):
    saved = ("variant,step,x\n" + "a,1,1\n" * 200_000 + "café,1,1\n").encode("cp1252")
    assert read_saved(saved).variants == ["a", "café"]


@pytest.mark.parametrize("rows", [1, 40])
@pytest.mark.parametrize(
    ("names", "encoding"),
    [
        (["garçon", "élève"], "cp1252"),
        (["niño", "España"], "cp1252"),
        (["strażnik", "średni"], "cp1250"),
        (["новый", "старый"], "cp1251"),
        (["警備員", "新しい版"], "cp932"),
        (["守卫", "新版本"], "gb18030"),
        (["경비원", "새 버전"], "cp949"),
        (["警備員", "Dvořák ě"], "utf-16-le"),
    ],
)
def test_a_few_names_tell_the_encoding_however_often_they_repeat(read_saved, names, encoding, rows):
    lines = (f"{name},{seed},{seed / 8}\n" for name in names for seed in range(rows))
    assert read_saved("".join(["variant,seed,reach\n", *lines]).encode(encoding)).variants == names


def test_a_file_in_two_encodings_does_not_pass_in_silence(read_saved):
    saved = "variant,durée\nGarçon,1\n".encode() + "Garçon,2\n".encode("cp1252")
    assert any("garbled" in warning or "--encoding" in warning for warning in read_saved(saved).warnings)


def test_the_zeros_that_a_crash_leaves_are_no_sign_of_another_encoding(read_saved):
    assert read_saved(CLEAN.encode() + bytes(4000)).values("durée") == EXPECTED


@pytest.mark.parametrize(("mark", "option"), [(":", ":"), ("\t", "tab"), ("   ", "space")])
def test_any_delimiter_can_be_named(read_saved, mark, option):
    text = "variant,reach\nold,1\nnew,2\n".replace(",", mark)
    assert read_saved(text, delimiter=option).values("reach") == {"old": [[1]], "new": [[2]]}
    with pytest.raises(BadInput, match="is not a delimiter"):
        read_saved(text, delimiter="::")


def test_two_delimiters_that_fit_alike_name_the_option(read_saved):
    text = "variant,reach|cost\na,1|2\nb,3|4\n"
    with pytest.raises(BadInput, match="--delimiter"):
        read_saved(text)
    assert read_saved(text, delimiter="|").values("cost") == {"trial": [[2], [4]]}


def test_a_title_does_not_make_decimal_commas_the_delimiter(read_saved):
    text = "Playtest, March 3\n\nvariant;reach\nq=1, n=2;1,5\nq=2, n=5;2,5\n"
    assert read_saved(text).values("reach") == {"q=1, n=2": [[1.5]], "q=2, n=5": [[2.5]]}


def test_one_column_of_decimal_commas_is_not_split(read_saved):
    assert read_saved("reach\n1,5\n2,25\n").values("reach") == {"trial": [[1.5], [2.25]]}


def test_an_ambiguous_number_asks_for_the_option_that_settles_it(read_saved):
    text = 'step,reach\n1,"1,250"\n'
    assert '"1,250" may have a decimal mark' in read_saved(text).metrics["reach"].misfit
    assert "--decimal" in read_saved(text).metrics["reach"].misfit
    assert read_saved(text, decimal=",").values("reach") == {"trial": [[1.25]]}
    assert read_saved(text, decimal=".").values("reach") == {"trial": [[1250]]}


def test_other_columns_settle_an_ambiguous_number(read_saved):
    assert read_saved("step;reach;cost\n2.000;1.250;0,5\n").points("reach") == [(2000, None, 1250)]
    assert read_saved("step\treach\tcost\n2\t1,250\t0.5\n").points("reach") == [(2, None, 1250)]
    alone = read_saved("step;reach\n2;1,250\n")
    assert alone.points("reach") == [(2, None, 1.25)] and "--decimal" in alone.warnings[0]


def test_two_decimal_marks_in_one_column_are_not_guessed(read_saved):
    assert 'line 3, column "reach": "2,5"' in read_saved("step;reach\n1;1.5\n2;2,5\n").metrics["reach"].misfit


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("step,reach,cost\n1,2,3\n2,4\n", "line 3: this row has 2 of 3 cells"),
        ("variant,reach\nold,2\n\nMade on Friday,\n", 'line 4: "Made on Friday" stands apart'),
        ("step,reach,\n1,2,0.5\n", "column 3 has no name"),
        ("0,7\nstep,reach\n1,2\n", "line 1: this row stands above the column names"),
    ],
)
def test_nothing_is_left_out_in_silence(read_saved, text, words):
    assert words in read_saved(text).warnings[0]


reusing_folder = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
names = st.text("ab é;,\t\"'|\n#", min_size=1, max_size=8).map(lambda name: f"v{name}z")


@reusing_folder
@given(
    rows=st.lists(st.tuples(names, st.floats(allow_nan=False)), min_size=1, max_size=8),
    separator=st.sampled_from(",;\t"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_whatever_the_csv_module_writes_comes_back(read_saved, rows, separator, quoting, encoding):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, quoting=quoting)
    writer.writerows(
        [("variant", "run", "reach"), *((name, at, value) for at, (name, value) in enumerate(rows))]
    )
    read = read_saved(text.getvalue().encode(encoding))
    assert [(run.variant, run.series[0].values[0]) for run in read.runs] == rows


PIECES = [
    *',;\t"\n\r {}[]:|#',
    "step",
    "metric",
    "value",
    "run",
    "[run number]",
    "[step]",
    "r,l,t",
    "1",
    "2.5",
    "é",
    "\0",
]


@settings(reusing_folder, max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_no_text_ends_in_anything_but_runs_or_a_refusal(read_saved, text):
    with contextlib.suppress(BadInput):
        assert read_saved(text).runs

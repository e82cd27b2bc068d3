"""Packed files and patterns read like the files that they stand for."""

import contextlib
import gzip
import io
import os
import random
import subprocess
import sys
import tarfile
import tempfile

import pytest

from agentgauge.errors import BadInput, TooLarge
from agentgauge.formats import packed
from agentgauge.records.limits import Limits
from tests.formats.makers import zipped

LOW, HIGH = b"seed,reach\n1,2\n", b"seed,reach\n1,5\n"
BOTH = {"oak": [[2]], "elm": [[5]]}


@pytest.mark.parametrize(
    "files",
    [
        {"oak.csv.gz": gzip.compress(LOW), "elm.csv": gzip.compress(HIGH)},
        {"oak.csv.zip": zipped({"oak.csv": LOW}), "elm.csv": HIGH, "elm.csv.gz": gzip.compress(HIGH)},
        {"oak.zip": zipped({"out.csv": LOW}), "elm.ZIP": zipped({"elm/out.csv": HIGH})},
        {"all.zip": zipped({"oak\\out.csv": LOW, "elm/out.csv.gz": gzip.compress(HIGH), "elm/": ""})},
        {"all.zip": zipped({"oak.csv": LOW, "elm.csv": HIGH, "__MACOSX/._oak.csv": LOW, ".DS_Store": "x"})},
    ],
)
def test_packed_files_read_like_plain_ones(read_saved, files):
    read = read_saved(files)
    assert (read.values("reach"), read.warnings) == (BOTH, [])


def test_a_zip_file_in_a_folder_stays_shut(read_saved):
    read = read_saved(
        {"n/oak.csv.gz": gzip.compress(LOW), "n/old.zip": zipped({"elm.csv": HIGH})}, paths=["n"]
    )
    assert list(read.values("reach").values()) == [[[2]]] and "n/old.zip" in read.warnings[0]


def test_members_are_written_only_to_a_scratch_folder_that_goes_away(read_saved, tmp_path, monkeypatch):
    scratch = tmp_path / "deep" / "scratch"
    scratch.mkdir(parents=True)
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    read = read_saved({"all.zip": zipped({"../../oak.csv": LOW, f"{tmp_path}/elm.csv": HIGH})})
    assert read.values("reach") == BOTH
    assert {path.name for path in tmp_path.rglob("*")} == {"all.zip", "deep", "scratch"}


def test_what_a_killed_command_unpacked_is_removed_by_the_next(read_saved, tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(LOW))
    dying = (
        "import os, pathlib; from agentgauge.formats.reading import read_files\n"
        "reading = read_files([pathlib.Path('a.csv.gz')]); os._exit(9)"
    )
    subprocess.run([sys.executable, "-c", dying], cwd=tmp_path, env=os.environ | {"TMPDIR": str(scratch)})
    assert [path.read_bytes() for path in scratch.glob("*/0")] == [LOW]

    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    read_saved({"b.csv.gz": gzip.compress(HIGH)})
    assert list(scratch.iterdir()) == []


@pytest.mark.parametrize(
    "files",
    [{"a.csv.gz": gzip.compress(LOW * 1000)}, {"a.zip": zipped({"a.csv": LOW * 400, "b.csv": LOW * 400})}],
)
def test_the_limit_holds_for_what_is_unpacked(read_saved, files):
    with pytest.raises(TooLarge, match="unpacks to more than"):
        read_saved(files, limits=Limits(upload_bytes=10_000))


def test_too_many_members_are_refused(read_saved, monkeypatch):
    monkeypatch.setattr(packed, "MOST_MEMBERS", 1)
    with pytest.raises(TooLarge, match="more than 1 files"):
        read_saved({"a.zip": zipped({"a.csv": LOW, "b.csv": HIGH})})


def tarred():
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("a.csv"))
    return stream.getvalue()


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"a.csv.gz": gzip.compress(LOW)[:16]}, "a.csv.gz: this is damaged, cut short"),
        ({"a.zip": zipped({"a.csv": LOW})[:-30]}, "a.zip: this is damaged, cut short"),
        ({"a.zip": zipped({"empty/": ""})}, "there are no files"),
        ({"a.tar.gz": tarred()}, "this is an archive"),
        ({"a.gz": gzip.compress(gzip.compress(gzip.compress(gzip.compress(LOW))))}, "too many times"),
        ({"a.csv": LOW, "a.csv.gz": gzip.compress(HIGH)}, "two different files"),
        ({"n.zip": zipped({"a.csv": LOW + b"2,3,4\n"})}, "n/a.csv, line 3"),
    ],
)
def test_a_refusal_names_the_file_and_the_cause(read_saved, files, words):
    with pytest.raises(BadInput, match=words):
        read_saved(files)


@pytest.mark.parametrize(("name", "whole"), [("a.zip", zipped({"a.csv": LOW})), ("a.gz", gzip.compress(LOW))])
def test_a_changed_byte_gives_the_right_values_or_a_refusal(read_saved, name, whole):
    rng = random.Random(0)
    for at in range(4, len(whole)):
        with contextlib.suppress(BadInput):
            read = read_saved({name: whole[:at] + rng.randbytes(1) + whole[at + 1 :]})
            assert list(read.values("reach").values()) == [[[2]]]


@pytest.mark.parametrize("pattern", ["n/*/out.csv", "**/out.csv", "n/???", "n/[oe]*"])
def test_a_pattern_stands_for_its_matches(read_saved, pattern):
    files = {"n/oak/out.csv": LOW, "n/elm/out.csv": HIGH, "n/birch.csv": LOW}
    assert read_saved(files, paths=[pattern]).values("reach") == BOTH


def test_a_name_with_brackets_is_no_pattern_and_no_match_is_said(read_saved):
    assert read_saved({"a[1].csv": LOW, "a1.csv": HIGH}, paths=["a[1].csv"]).variants == ["a[1]"]
    with pytest.raises(BadInput, match=r"b\*\.csv: there is no such file"):
        read_saved({}, paths=["b*.csv"])


def test_a_cut_off_text_keeps_its_whole_rows_wherever_it_is_cut(read_saved):
    text = b"seed,reach\n1,125\n2,250\n3,375\n"
    whole = gzip.compress(text, compresslevel=0)
    for end in range(text.index(b"2,250"), len(text) + 1):
        read = read_saved({"a.csv.gz": whole[: whole.index(text) + end]})
        assert read.values("reach") == {"a": [[125], [250], [375]][: text[:end].count(b"\n") - 1]}
        assert len(read.warnings) == 1 and "cut off" in read.warnings[0]


def test_cut_off_json_lines_keep_their_whole_rows(read_saved):
    whole = gzip.compress(b'{"seed": 1, "reach": 2}\n{"seed": 2, "reach": 35}\n', compresslevel=0)
    assert read_saved({"a.jsonl.gz": whole[:-11]}).values("reach") == {"a": [[2]]}

"""Files past a limit are refused by a process that has little memory, and honest ones near it are read."""

import json
import sys

import pytest

from agentgauge.errors import TooLarge
from agentgauge.formats.reading import read_files
from agentgauge.records.limits import Limits
from tests.support.oversized import FILES, one_shared_string, sharing_rows, workbook

# One process takes every file in turn, since it starts more slowly than it refuses.
_IMPORTER = """
import sys
from agentgauge.cli.main import main
for name in sys.stdin:
    try:
        main(["import", name.strip(), "--project", "Harbour"])
    except SystemExit as stopped:
        print("exit", stopped.code)
"""
SMALL_ROWS = Limits(row_bytes=20_000)


@pytest.mark.skipif(sys.platform != "linux", reason="The caps are Linux's")
@pytest.mark.slow
def test_the_command_line_refuses_each_within_its_caps(tmp_path):
    from tests.support.capped import capped_python

    with capped_python(_IMPORTER, tmp_path) as importer:
        for name, (make, cause) in FILES.items():
            (tmp_path / name).write_bytes(make())
            print(name, file=importer.stdin, flush=True)
            said = importer.stdout.readline()
            assert said.startswith(f"Error: {name.removesuffix('.gz')}") and cause in said, (name, said)
            assert importer.stdout.readline() == "exit 2\n"


def read(folder, name, content, limits=SMALL_ROWS):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(read_files([folder / name], limits=limits))


def test_a_document_on_one_long_line_is_no_row(tmp_path):
    rows = [{"step": step, "reach": step / 2} for step in range(5_000)]
    for text in (json.dumps(rows), "".join(map(json.dumps, rows))):
        (run,) = read(tmp_path, "rows.json", text)
        assert run.series[0].values.tolist() == [row["reach"] for row in rows]
    log = [{"agent": "Guard", "text": f"Call {number}"} for number in range(5_000)]
    (run,) = read(tmp_path, "log.json", json.dumps({"log": log}))
    assert len(run.journal) == 5_000


def test_a_curve_of_sacred_may_be_longer_than_a_row(tmp_path):
    steps = list(range(5_000))
    curve = {"steps": steps, "timestamps": ["2024-03-04T10:00:00"] * 5_000, "values": steps[::-1]}
    curves = {"words": curve | {"values": ["high"] * 5_000}, "loss": curve}
    (run,) = read(tmp_path, "metrics.json", json.dumps(curves))
    (loss,) = run.series
    assert (loss.steps.tolist(), loss.values.tolist(), len(loss.times)) == (steps, steps[::-1], 5_000)


def test_a_long_row_is_read_once_the_limit_is_raised(tmp_path):
    table = f"seed,reach,remark\n1,1,{'x' * 30_000}\n2,3,short\n"
    with pytest.raises(TooLarge, match="line 2"):
        read(tmp_path, "trial.csv", table)
    assert len(read(tmp_path, "trial.csv", table, Limits(row_bytes=40_000))) == 2


def test_a_long_shared_string_counts_only_where_it_is_used(tmp_path):
    limits = Limits(upload_bytes=200_000)
    assert len(read(tmp_path, "few.xlsx", one_shared_string(100, 400), limits)) == 100
    with pytest.raises(TooLarge, match="unpacks to"):
        read(tmp_path, "many.xlsx", one_shared_string(200, 400), limits)


def test_shared_strings_count_even_if_no_cell_uses_them(tmp_path):
    with pytest.raises(TooLarge, match="unpacks to"):
        read(tmp_path, "unused.xlsx", workbook(sharing_rows(2), ["a"] * 5_000), Limits(upload_bytes=500_000))


def test_a_long_key_is_not_repeated_for_each_key_under_it(tmp_path):
    row = {"reach": 1, "k" * 600: dict.fromkeys(map(str, range(50)), 0)}
    (run,) = read(tmp_path, "nested.jsonl", json.dumps(row))
    assert {series.metric.name for series in run.series} <= {"reach", "k" * 600}

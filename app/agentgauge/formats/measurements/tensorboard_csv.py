"""The CSV file that TensorBoard's page offers for one scalar of one run."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath

from agentgauge.formats.base import Format, InputFile, Role
from agentgauge.formats.tables.layout import TableLayout, is_index, overruled
from agentgauge.formats.tables.measuring import read_measurements
from agentgauge.formats.tables.rows import first_columns, required_table
from agentgauge.records.runs import Run, plain_name

_ROLES: dict[str, Role] = {"walltime": "time", "step": "step", "value": "metric"}
# A browser adds " (2)" to a name that is taken.
_DOWNLOAD = re.compile(r"run[-_](.+?)[-,]tag[-_](.+?)(?: ?\(\d+\))?")


def recognises(file: InputFile) -> bool:
    names = {plain_name(name) for name in first_columns(file)}
    return names >= _ROLES.keys() and names.isdisjoint({"metric", "variant", "run"})


def read(file: InputFile) -> Iterator[Run]:
    table, path = required_table(file), PurePosixPath(file.name)
    download = _DOWNLOAD.fullmatch(path.stem)
    roles: list[Role] = [
        "ignore" if is_index(name) else _ROLES.get(plain_name(name), "metric") for name in table.header
    ]
    renamed = {table.find("value") or 0: (download[2] if download else path.stem, None)}
    runs = read_measurements(
        file, table, TableLayout(table.header, overruled(file, table.header, roles), renamed)
    )
    if download is None:
        return runs
    name = download[1]
    return (replace(run, variant=name, name=name, origin=str(path.parent / f"run-{name}")) for run in runs)


FORMAT = Format("tensorboard-csv", "a TensorBoard CSV export", recognises, read)

"""Small tables, and what was read from them."""

import io
import itertools
import zipfile

from agentgauge.scoring.series.reducers import reduce_series


def table(header, *rows):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)]) + "\n"


def grid(header, *axes):
    """A row for each combination, whose one measurement is its number."""
    return table(header, *((*cells, number + 0.5) for number, cells in enumerate(itertools.product(*axes))))


def ends(read, metric):
    """What a leaf takes from each run by default."""
    return [reduce_series(series).table[0, 0] for series in read.series(metric).values()]


def places(read, field):
    return list(dict.fromkeys(getattr(run, field) for run in read.runs))


def zipped(files):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()

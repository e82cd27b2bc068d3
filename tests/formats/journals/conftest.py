from types import SimpleNamespace

import pytest

from agentgauge.formats.base import ReadOptions
from agentgauge.formats.reading import read_files
from agentgauge.journal.events import event_at
from agentgauge.records.journals import join


@pytest.fixture
def read_journal(tmp_path):
    """Write a file and read it. The events are those of all its runs."""

    def read(name, content, **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        reading = read_files([path], ReadOptions(**options))
        runs = list(reading)
        journal = join([run.journal for run in runs if run.journal is not None])
        return SimpleNamespace(
            format=next(iter(reading.formats.values())).name,
            runs=runs,
            journal=journal,
            events=[event_at(journal, row, row + 1) for row in range(len(journal))],
            unread=[line.file_line for line in journal.unread.first],
            warnings=" ".join(reading.warnings),
        )

    return read

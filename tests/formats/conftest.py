from dataclasses import dataclass

import pytest

from agentgauge.formats.base import ReadOptions
from agentgauge.formats.reading import read_files
from agentgauge.records.series import concatenate


@dataclass
class Read:
    """Some files, read to the end."""

    parts: list
    warnings: list
    formats: list

    @property
    def runs(self):
        return list({part.identity: part for part in self.parts}.values())

    @property
    def variants(self):
        return list(dict.fromkeys(part.variant for part in self.parts))

    @property
    def metrics(self):
        return {series.metric.name: series.metric for part in self.parts for series in part.series}

    def series(self, metric):
        """The metric's whole series in each run."""
        found = {}
        for part in self.parts:
            for series in part.series:
                if series.metric.name == metric:
                    found.setdefault(part.identity, []).append(series)
        return {identity: concatenate(parts) for identity, parts in found.items()}

    def values(self, metric):
        """By variant, a list of each run's values."""
        found = {}
        for (_, variant, *_), series in self.series(metric).items():
            words = [series.categories[int(code)] for code in series.values if series.categories]
            found.setdefault(variant, []).append(words or series.values.tolist())
        return found

    def points(self, metric):
        """(step, agent, value) over all runs."""
        return [
            (
                None if series.steps is None else series.steps[at],
                None if series.agent_codes is None else (*series.agents, None)[series.agent_codes[at]],
                series.values[at],
            )
            for series in self.series(metric).values()
            for at in range(len(series))
        ]


@pytest.fixture
def read_saved(tmp_path, monkeypatch):
    """Save one file's content, or several by name, and read them. `paths` may name folders instead."""
    monkeypatch.chdir(tmp_path)

    def read(files, *, paths=None, limits=None, **options):
        files = files if isinstance(files, dict) else {"trial.csv": files}
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        named = [(tmp_path / name).relative_to(tmp_path) for name in paths or files]
        reading = read_files(named, ReadOptions(**options), limits)
        return Read(list(reading), reading.warnings, [found.name for found in reading.formats.values()])

    return read

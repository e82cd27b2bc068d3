"""Telling whether a project already holds a file."""

from collections import defaultdict
from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.orm import Session

from agentgauge.formats.base import InputFile
from agentgauge.formats.reading import assigned_variant
from agentgauge.store.tables.imports import ImportFileRow, ImportRow
from agentgauge.wording import quoted


@dataclass(frozen=True, slots=True)
class Added:
    import_id: int
    name: str
    variant: str


class Held:
    """The files that a project's imports have added, and that were not undone.

    Equal bytes are the same file if they have the same name or fall in the same variant. A build that
    changed nothing may well write the same bytes as the last one, and is still a new variant.
    """

    def __init__(self, session: Session, project_id: int) -> None:
        columns = (
            ImportRow.id,
            ImportRow.mapping,
            ImportFileRow.name,
            ImportFileRow.digest,
            ImportFileRow.variant,
        )
        rows = session.execute(
            select(*columns)
            .join(ImportFileRow)
            .where(ImportRow.project_id == project_id, ImportRow.stage == "done")
        )
        self._by_content: defaultdict[tuple[str, str | None], list[Added]] = defaultdict(list)
        self._names: set[tuple[str, str]] = set()
        self._met: dict[tuple[str, str], str] = {}
        for import_id, mapping, name, digest, variant in rows:
            if variant is not None:
                self._by_content[digest, mapping.get("sheet")].append(Added(import_id, name, variant))
                self._names.add((name, variant))

    def in_variant(self, digest: str, sheet: str | None, variant: str) -> Added | None:
        """The import that added these bytes to this variant."""
        same = self._by_content[digest, sheet]
        return next((added for added in same if added.variant == variant), None)

    def before_reading(self, file: InputFile, digest: str) -> Added | None:
        """The import that holds this file, where its name or the options are enough to tell."""
        if variant := assigned_variant(file):
            return self.in_variant(digest, file.options.sheet, variant)
        same = self._by_content[digest, file.options.sheet]
        return next((added for added in same if added.name == file.name), None)

    def warn_of_likeness(self, file: InputFile, digest: str, variant: str) -> None:
        """For a file that is not held, but may be a copy or a later state of one that is."""
        if (twin := self._met.setdefault((digest, variant), file.name)) != file.name:
            file.warn(f"this has the same content as {quoted(twin)}. The runs of both count.")
        elif (file.name, variant) in self._names:
            file.warn(
                "a file of this name, with other content, was added before. "
                "If this one replaces it, undo that import, or its runs will count twice."
            )
        elif (same := self._by_content[digest, file.options.sheet]) and not assigned_variant(file):
            file.warn(f"this has the same content as {quoted(same[0].name)}, which was added before.")

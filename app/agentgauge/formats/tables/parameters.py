"""Variants made from the parameters that vary, for the formats that run a grid of them."""

from collections.abc import Callable, Mapping, Sequence

from agentgauge.formats.base import InputFile, Role
from agentgauge.formats.tables.layout import TableLayout, overruled
from agentgauge.records.runs import is_seed

Settings = Mapping[str, set[str]]


def varying(file: InputFile, settings_of: Callable[[InputFile], Settings]) -> set[str]:
    """The parameters, less any seed, that take several values in the files of this format.

    Two halves of one grid, each with its own fixed `n`, must not fall into the same variants.
    """
    first = file.peers[0] if file.peers else file
    if first.varying is None:
        values: dict[str, set[str]] = {}
        for peer in file.peers or [file]:
            for name, found in settings_of(peer).items():
                values.setdefault(name, set()).update(found)
            if peer is not file:
                peer.memo.clear()
        first.varying = {name for name, found in values.items() if len(found) > 1 and not is_seed(name)}
    return first.varying


def grid_layout(
    file: InputFile,
    header: Sequence[str],
    roles: Sequence[Role],
    varied: set[str],
    shared: frozenset[int] = frozenset(),
) -> TableLayout:
    """The layout in which the varied ones among the parameters name the variant."""
    suggested: list[Role] = [
        "variant" if role == "parameter" and name in varied else role
        for name, role in zip(header, roles, strict=True)
    ]
    return TableLayout(header, overruled(file, header, suggested), shared=shared, by_parameters=True)

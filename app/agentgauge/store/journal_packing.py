"""A journal's chunks as bytes: MessagePack arrays, led by their version, of little-endian columns."""

from collections.abc import Iterable
from typing import Literal

import msgspec
import numpy as np

from agentgauge.records.journals import FACTS, WORDS, Clock, Journal, Labels, Unread


class _Column(msgspec.Struct, array_like=True):
    """A packed column of labels. Codes take as few bytes each as their dictionary allows."""

    width: Literal[1, 2, 4]
    codes: bytes
    names: tuple[str, ...]


class _Facts(msgspec.Struct, array_like=True):
    version: Literal[1]
    clock: Clock
    times: bytes
    values: bytes
    file_lines: bytes
    labels: dict[str, _Column]


class _Words(msgspec.Struct, array_like=True):
    version: Literal[1]
    labels: dict[str, _Column]


class _Unread(msgspec.Struct, array_like=True):
    version: Literal[1]
    unread: Unread


def pack_chunk(part: Journal) -> tuple[bytes, bytes]:
    """Pack a part of a journal into its facts and its words."""
    times, values = (column.astype("<f8").tobytes() for column in (part.times, part.values))
    facts = _Facts(
        1, part.clock, times, values, part.file_lines.astype("<i8").tobytes(), _columns(part, FACTS)
    )
    return msgspec.msgpack.encode(facts), msgspec.msgpack.encode(_Words(1, _columns(part, WORDS)))


def unpack_chunk(facts: bytes, words: bytes | None = None) -> Journal:
    packed = msgspec.msgpack.decode(facts, type=_Facts)
    columns = packed.labels | (msgspec.msgpack.decode(words, type=_Words).labels if words else {})
    return Journal(
        clock=packed.clock,
        times=np.frombuffer(packed.times, "<f8"),
        values=np.frombuffer(packed.values, "<f8"),
        file_lines=np.frombuffer(packed.file_lines, "<i8"),
        labels={
            name: Labels(np.frombuffer(column.codes, f"<i{column.width}").astype(np.int32), column.names)
            for name, column in columns.items()
        },
    )


def pack_unread(unread: Unread) -> bytes:
    return msgspec.msgpack.encode(_Unread(1, unread))


def unpack_unread(data: bytes | None) -> Unread:
    return Unread() if data is None else msgspec.msgpack.decode(data, type=_Unread).unread


def _columns(part: Journal, names: Iterable[str]) -> dict[str, _Column]:
    return {name: _column(part.labels[name]) for name in names if name in part.labels}


def _column(labels: Labels) -> _Column:
    width: Literal[1, 2, 4] = 1 if len(labels.names) <= 2**7 else 2 if len(labels.names) <= 2**15 else 4
    return _Column(width, labels.codes.astype(f"<i{width}").tobytes(), labels.names)

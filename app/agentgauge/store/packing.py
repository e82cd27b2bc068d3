"""Series and reductions as bytes: a MessagePack array, led by its version, of little-endian columns."""

from typing import Literal

import msgspec
import numpy as np

from agentgauge.records.samples import COLUMNS, Reduction
from agentgauge.records.series import Averaging, Metric, Series


class _Chunk(msgspec.Struct, array_like=True):
    version: Literal[1]
    values: bytes
    steps: bytes | None
    times: bytes | None
    agent_codes: bytes | None
    agents: tuple[str, ...]
    categories: tuple[str, ...]
    averaging: Averaging = "none"


class _Reduction(msgspec.Struct, array_like=True, gc=False):
    version: Literal[1]
    agents: tuple[str | None, ...]
    table: bytes
    categories: tuple[str, ...]
    clash: float | None
    tied: tuple[tuple[int, ...], ...] = ()


_DOUBLES = np.dtype("<f8")
_CHUNKS = msgspec.msgpack.Decoder(_Chunk)
_REDUCTIONS = msgspec.msgpack.Decoder(_Reduction)


def pack_series(series: Series) -> bytes:
    return msgspec.msgpack.encode(
        _Chunk(
            version=1,
            values=_bytes(series.values, "<f8"),
            steps=None if series.steps is None else _bytes(series.steps, "<f8"),
            times=None if series.times is None else _bytes(series.times, "<f8"),
            agent_codes=None if series.agent_codes is None else _bytes(series.agent_codes, "<i4"),
            agents=series.agents,
            categories=series.categories,
            averaging=series.averaging,
        )
    )


def unpack_series(data: bytes, metric: Metric) -> Series:
    chunk = _CHUNKS.decode(data)
    return Series(
        metric=metric,
        values=np.frombuffer(chunk.values, "<f8"),
        steps=None if chunk.steps is None else np.frombuffer(chunk.steps, "<f8"),
        times=None if chunk.times is None else np.frombuffer(chunk.times, "<f8"),
        agent_codes=None if chunk.agent_codes is None else np.frombuffer(chunk.agent_codes, "<i4"),
        agents=chunk.agents,
        categories=chunk.categories,
        averaging=chunk.averaging,
    )


def pack_reduction(reduction: Reduction) -> bytes:
    table = _bytes(reduction.table, "<f8")
    clash = None if reduction.clash is None else float(reduction.clash)
    return msgspec.msgpack.encode(
        _Reduction(1, reduction.agents, table, reduction.categories, clash, reduction.tied)
    )


def unpack_reduction(data: bytes) -> Reduction:
    packed = _REDUCTIONS.decode(data)
    table: np.ndarray = np.ndarray((len(packed.agents), len(COLUMNS)), _DOUBLES, packed.table)
    return Reduction(packed.agents, table, packed.categories, packed.clash, packed.tied)


def _bytes(column: np.ndarray, dtype: str) -> bytes:
    return column.astype(dtype, copy=False).tobytes()

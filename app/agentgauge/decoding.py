"""Which encoding some bytes are in, for every file that users bring."""

import re
from collections.abc import Iterable

# Left to choose among all that it knows, the detector takes a table's few names for rarer encodings.
_CANDIDATES = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1250", "cp1251", "cp932", "gb18030", "cp949"),
)
_ASCII = bytes(range(128))
_SAMPLE_BYTES = 1 << 16
_WIDE_OR_BINARY = re.compile(rb"[\0-\6]")
# Terminals and crashes leave control characters in text, so these part lines as line ends do.
_BREAKS = re.compile(rb"[\0\a\b\n\r\x1a\x1b]")


def encoding_of(chunks: Iterable[bytes]) -> str | None:
    """The encoding of the bytes that come in these chunks, or None if they are not text."""
    if not (sample := _sample(chunks)):
        return "utf-8"
    import chardet

    return chardet.detect(sample, include_encodings=_CANDIDATES, compat_names=False)["encoding"]


def _sample(chunks: Iterable[bytes]) -> bytes:
    """The first bytes that say something of their encoding. Plain ASCII says nothing."""
    for index, chunk in enumerate(chunks):
        if index == 0 and _WIDE_OR_BINARY.search(chunk.strip(b"\0"), 0, 64):
            return chunk[:_SAMPLE_BYTES]
        if not chunk.isascii():
            # A name counts once, since its repeats down a column would pass for a language's habits.
            lines = {line.translate(None, _ASCII): line for line in reversed(_BREAKS.split(chunk))}
            text = b"\n".join(reversed(lines.values()))
            start = max(0, len(text) - len(text.lstrip(_ASCII)) - 200)
            return text[start : start + _SAMPLE_BYTES]
    return b""

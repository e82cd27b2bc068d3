"""Bytes to clean lines, whatever the encoding and the line ends."""

import codecs
import re
import unicodedata
from collections.abc import Iterator
from itertools import chain, pairwise

from agentgauge.formats.base import InputFile, once_per_file
from agentgauge.formats.encodings import CHUNK_BYTES, HEAD_BYTES, STRAY, encoding_of

HEAD_LINES = 200

_LINE_END = re.compile(r"\r\r?\n|\r")
_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_FENCE = re.compile(r"^```[\w-]*[ \t]*$", re.MULTILINE)


def chunks(file: InputFile, size: int = CHUNK_BYTES) -> Iterator[tuple[int, str]]:
    """Stretches of whole lines, each line ending in `\\n`, with the number of the first."""
    line = 1
    held: list[str] = []
    for piece in pieces(file, size):
        whole, end, rest = piece.rpartition("\n")
        if end:
            text = "".join([*held, whole, end])
            held.clear()
            yield line, text
            line += text.count("\n")
        held.append(rest)
    if last := "".join(held):
        yield line, last + "\n"


def lines(file: InputFile) -> Iterator[tuple[int, str]]:
    """Every line, blank ones too, with its number and without its end."""
    for first, text in chunks(file):
        yield from enumerate(text[:-1].split("\n"), first)


@once_per_file
def head(file: InputFile) -> str:
    """The start of the text, for recognising it; empty if the file is not text. It may end mid-line."""
    return next(pieces(file, HEAD_BYTES), "") if encoding_of(file) else ""


@once_per_file
def head_lines(file: InputFile) -> list[str]:
    """The first lines, whole, blank ones too; none if the file is not text."""
    found: list[str] = []
    size = 0
    for _, text in chunks(file, HEAD_BYTES) if encoding_of(file) else ():
        found += text[:-1].split("\n")
        size += len(text)
        if len(found) >= HEAD_LINES or size > 4 * CHUNK_BYTES:
            break
    return found[:HEAD_LINES]


def pieces(file: InputFile, size: int = CHUNK_BYTES) -> Iterator[str]:
    """The clean text in pieces. They end at a line's end unless the line is longer than `size`."""
    encoding = encoding_of(file)
    if encoding is None:
        raise file.refusal("this is not a text file.")
    fenced = None
    for text in _cut_at_lines(_decoded(file, encoding, size)):
        clean = _clean(text)
        if fenced is None:
            fenced = clean.lstrip().startswith("```")
        yield _FENCE.sub("", clean) if fenced else clean


def _decoded(file: InputFile, encoding: str, size: int) -> Iterator[str]:
    decoder = codecs.getincrementaldecoder(encoding)(
        "strict" if file.options.encoding else _lenient(encoding)
    )
    with file.path.open("rb") as stream:
        while data := stream.read(size):
            file.bytes_read = stream.tell()
            try:
                yield decoder.decode(data)
            except UnicodeError:
                cause = f"this is not {encoding} text. Leave out --encoding, or name the right one."
                raise file.refusal(cause) from None
    if encoding == "utf-8" and not file.options.encoding:
        yield from filter(None, [decoder.decode(b"", final=True)])


def _lenient(encoding: str) -> str:
    return "surrogateescape" if encoding == "utf-8" else "replace"


def _cut_at_lines(texts: Iterator[str]) -> Iterator[str]:
    """Recut the text so that no line end, accent or colour code is split between two pieces."""
    held = ""
    for text, following in pairwise(chain(texts, [None])):
        text = f"{held}{text}"
        if following is None:
            yield text if text.endswith(("\n", "\r")) else f"{text}\n"
            return
        cut = text.rfind("\n") + 1 or text.rstrip("\r").rfind("\r") + 1
        if not cut and len(text) > HEAD_BYTES // 8:
            cut = text.rfind(",") + 1 or len(text.rstrip("\r")) or len(text)
        held = text[cut:]
        if cut:
            yield text[:cut]


def _clean(text: str) -> str:
    if "\r" in text:
        text = _LINE_END.sub("\n", text.replace("\r\r\n", "\n").replace("\r\n", "\n"))
    if "\x1b" in text:
        text = _COLOUR.sub("", text)
    text = text.replace("\0", "").replace("\x1a", "")
    if text.isascii():
        return text
    # Bytes that are not UTF-8, in a file that mostly is, were typed into it on Windows.
    text = STRAY.sub(lambda byte: bytes([ord(byte[0]) & 0xFF]).decode("cp1252", "replace"), text)
    return tidy(text)


def tidy(text: str) -> str:
    """One spelling for what looks the same: composed accents, plain spaces, no byte-order marks."""
    plain = text.replace("\ufeff", "").replace("\xa0", " ").replace("\u202f", " ")
    return unicodedata.normalize("NFC", plain)

"""Bytes to clean lines, whatever the encoding and the line ends."""

import codecs
import re
import unicodedata
from collections.abc import Iterator
from itertools import chain, pairwise

from agentgauge.errors import BadInput, Diagnostic, Option, TooLarge, naming_options
from agentgauge.formats.base import InputFile, once_per_file
from agentgauge.formats.sizes import RowSize
from agentgauge.formats.source import CHUNK_BYTES
from agentgauge.wording import quoted

HEAD_BYTES = 1 << 16
HEAD_LINES = 200
CUT_OFF = "the file is cut off in this row, as when it is still being written. The row was left out."

_LINE_END = re.compile(r"\r\r?\n|\r")
_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_UNSTORABLE = re.compile("[\ud800-\udfff\0]")
# What is left of letters that were in another encoding than the rest.
_GARBLED = re.compile("\ufffd|Ã[\xa1-\xbf]|â€")
_FENCE = re.compile(r"^```[\w-]*[ \t]*$", re.MULTILINE)


def chunks(file: InputFile, size: int = CHUNK_BYTES) -> Iterator[tuple[int, str]]:
    """Stretches of whole lines, each line ending in `\\n`, with the number of the first.

    A line past the limit of a row is refused as soon as that much of it has been read.
    """
    line = 1
    held: list[str] = []
    row = RowSize(file, line)
    for piece in pieces(file, min(size, file.limits.row_bytes // 2 + 1)):
        whole, end, rest = piece.rpartition("\n")
        if end:
            row.add(whole[: piece.find("\n")])
            text = "".join([*held, whole, end])
            held.clear()
            yield line, text
            line += text.count("\n")
            row = RowSize(file, line)
        row.add(rest)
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
    return next(pieces(file, HEAD_BYTES), "") if file.source.kind == "text" else ""


def head_lines(file: InputFile) -> list[str]:
    """The first lines, whole, blank ones too; none if the file is not text.

    They stop short of one that is too long, since a JSON document on one line is still read a value at a time.
    """
    return _head_lines(file)[0]


def check_head_lines(file: InputFile) -> None:
    """For a file in which nothing was found: refuse it for too long a line, if that is why."""
    if refusal := _head_lines(file)[1]:
        raise TooLarge.of(refusal)


@once_per_file
def _head_lines(file: InputFile) -> tuple[list[str], Diagnostic | None]:
    found: list[str] = []
    size = 0
    try:
        for _, text in chunks(file, HEAD_BYTES) if file.source.kind == "text" else ():
            found += text[:-1].split("\n")
            size += len(text)
            if len(found) >= HEAD_LINES or size > 4 * CHUNK_BYTES:
                break
    except TooLarge as refusal:
        return found, refusal.diagnostic
    return found[:HEAD_LINES], None


def pieces(file: InputFile, size: int = CHUNK_BYTES) -> Iterator[str]:
    """The clean text in pieces. They end at a line's end unless the line is longer than `size`."""
    fenced = None
    for text in _cut_at_lines(_decoded(file, size)):
        clean = _clean(text)
        if fenced is None:
            fenced = clean.lstrip().startswith("```")
        yield _FENCE.sub("", clean) if fenced else clean


def _decoded(file: InputFile, size: int) -> Iterator[str]:
    encoding, told = _encoding(file), file.options.encoding
    decoder = codecs.getincrementaldecoder(encoding)("strict" if told else "replace")
    if file.source.cut:
        file.warn(
            "cut_off",
            "the file is cut off, as when it is still being written. Only its whole rows were read.",
        )
    with file.path.open("rb") as stream:
        while data := stream.read(size):
            file.bytes_read = stream.tell()
            try:
                text = decoder.decode(data)
            except UnicodeError:
                hint = ("Leave out ", Option("--encoding"), ", or name the right one.")
                raise file.refusal(f"this is not {encoding} text.", hint=hint) from None
            if not (told or text.isascii()) and _GARBLED.search(text):
                file.warn(
                    "garbled",
                    f"some letters look garbled when read as {encoding}.",
                    hint="Save all of it as UTF-8.",
                )
            yield text


def _encoding(file: InputFile) -> str:
    # The option overrules what was found, except where the bytes leave no doubt, as with a byte-order mark.
    found, told = file.source.encoding, file.options.encoding
    if found is None:
        raise file.refusal("this is not a text file.")
    if told and not found.startswith(("utf-8-sig", "utf-16", "utf-32")):
        try:
            b" ".decode(told, "ignore")
            return codecs.lookup(told).name
        except (LookupError, ValueError):
            cause = f"{quoted(told)} is not an encoding. Try utf-8, utf-16, cp1252, cp1251 or shift_jis."
            raise BadInput(cause, field="encoding") from None
    if not found.startswith(("utf", "cp1252")):
        file.warn(
            "guessed_encoding",
            f"this is not UTF-8, and was read as {found}.",
            hint=naming_options("If names look wrong, set", "--encoding"),
        )
    return found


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
        only_pairs = text.count("\r") == text.count("\r\n")
        text = (
            text.replace("\r", "")
            if only_pairs
            else _LINE_END.sub("\n", text.replace("\r\r\n", "\n").replace("\r\n", "\n"))
        )
    if "\x1b" in text:
        text = _COLOUR.sub("", text)
    if "\0" in text or "\x1a" in text:
        text = text.replace("\0", "").replace("\x1a", "")
    return text if text.isascii() else tidy(text)


def storable(text: str) -> str:
    """A JSON string, tidied. Its escapes can spell what no encoding or database takes."""
    return tidy(_UNSTORABLE.sub("", text))


def tidy(text: str) -> str:
    """One spelling for what looks the same: composed accents, plain spaces, no byte-order marks."""
    plain = text.replace("\ufeff", "").replace("\xa0", " ").replace("\u202f", " ")
    return unicodedata.normalize("NFC", plain)

"""Bytes to clean lines, whatever the encoding and the line ends."""

import codecs
import re
import unicodedata
from collections.abc import Iterator
from itertools import chain, pairwise

from agentgauge.errors import BadInput
from agentgauge.formats.base import InputFile, once_per_file
from agentgauge.wording import quoted

CHUNK_BYTES = 1 << 20
HEAD_BYTES = 1 << 16
HEAD_LINES = 200

# UTF-32's little-endian mark begins with UTF-16's, so it comes first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)
_LEGACY = ["cp1251", "cp932", "gb18030", "cp949", "big5", "cp1253", "cp1255", "cp1256", "koi8_r"]
_CONTROLS = re.compile(rb"[\x01-\x08\x0e-\x19\x1c-\x1f]")
_LINE_END = re.compile(r"\r\r?\n|\r")
_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_FENCE = re.compile(r"^```[\w-]*[ \t]*$", re.MULTILINE)
_STRAY = re.compile("[\udc80-\udcff]")


@once_per_file
def first_bytes(file: InputFile) -> bytes:
    with file.path.open("rb") as stream:
        return stream.read(HEAD_BYTES)


@once_per_file
def encoding_of(file: InputFile) -> str | None:
    """The file's encoding, or None if it is not text. A byte-order mark overrules the option."""
    start = first_bytes(file)
    if marked := next((name for mark, name in _MARKS if start.startswith(mark)), None):
        return marked
    if wide := _unmarked_utf16(start):
        return wide
    if len(_CONTROLS.findall(start)) > max(2, len(start) // 100) or start.startswith(b"PK\x03\x04"):
        return None
    return _known(file.options.encoding) if file.options.encoding else _narrow_encoding(file)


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


def whole_text(file: InputFile) -> str:
    return "".join(pieces(file))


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
    text = _STRAY.sub(lambda byte: bytes([ord(byte[0]) & 0xFF]).decode("cp1252", "replace"), text)
    return tidy(text)


def tidy(text: str) -> str:
    """One spelling for what looks the same: composed accents, plain spaces, no byte-order marks."""
    plain = text.replace("\ufeff", "").replace("\xa0", " ").replace("\u202f", " ")
    return unicodedata.normalize("NFC", plain)


def _known(encoding: str) -> str:
    try:
        b" ".decode(encoding, "ignore")
        return codecs.lookup(encoding).name
    except (LookupError, ValueError):
        cause = f"{quoted(encoding)} is not an encoding. Try utf-8, utf-16, cp1252, cp1251 or shift_jis."
        raise BadInput(cause, field="encoding") from None


def _unmarked_utf16(start: bytes) -> str | None:
    even, odd = start[0::2].count(0), start[1::2].count(0)
    if max(even, odd) < max(2, len(start) // 5) or min(even, odd) > max(even, odd) // 10:
        return None
    return "utf-16-le" if odd > even else "utf-16-be"


def _narrow_encoding(file: InputFile) -> str:
    """UTF-8 if the whole file is; cp1252 if its other bytes stand alone, as accents do; else a guess."""
    sample = _first_misfit(file)
    if sample is None:
        return "utf-8"
    as_utf8 = sample.decode("utf-8", "surrogateescape")
    stray = len(_STRAY.findall(as_utf8))
    if sum(not letter.isascii() for letter in as_utf8) >= 3 * stray:
        return "utf-8"
    stretches = re.findall(rb"[\x80-\xff]+", sample)
    if 2 * sum(len(stretch) for stretch in stretches if len(stretch) > 2) <= sum(map(len, stretches)):
        return "cp1252"
    from charset_normalizer import from_bytes

    words = b" ".join(re.findall(rb"[^,;\t\r\n]*[\x80-\xff][^,;\t\r\n]*", sample[:8192]))
    best = from_bytes(words, cp_isolation=_LEGACY).best()
    guess = best.encoding if best else "cp1252"
    file.warn(f"this is not UTF-8, and was read as {guess}. If names look wrong, set --encoding.")
    return guess


def _first_misfit(file: InputFile) -> bytes | None:
    """The bytes around the first that are not UTF-8. A letter cut off by the file's end is let pass."""
    decoder = codecs.getincrementaldecoder("utf-8")()
    with file.path.open("rb") as stream:
        while data := stream.read(CHUNK_BYTES):
            try:
                decoder.decode(data)
            except UnicodeDecodeError as error:
                return error.object[max(0, error.start - 2048) : error.start + HEAD_BYTES]
    return None

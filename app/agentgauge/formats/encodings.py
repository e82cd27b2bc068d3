"""Which encoding a file's bytes are in."""

import codecs
import re
from collections.abc import Iterable

from agentgauge.errors import BadInput
from agentgauge.formats.base import InputFile, once_per_file
from agentgauge.wording import quoted

CHUNK_BYTES = 1 << 20
HEAD_BYTES = 1 << 16
# What bytes that are not UTF-8 are decoded to.
STRAY = re.compile("[\udc80-\udcff]")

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
# The accented letters of each language that is written in cp1252, and in cp1250; and signs that both have.
_WESTERN = (
    "àâæçéèêëîïôœùûüÿ",
    "äöüßé",
    "áéíñóúü¿¡ºª",
    "àáâãçéêíóôõúºª",
    "àèéìíïòóùúç",
    "æøåéäö",
    "áðéíóúýþæö",
    "äöõüšž",
)
_CENTRAL = ("ąćęłńóśźż", "áčďéěíňóřšťúůýž", "áäčďéíĺľňóôŕšťúýž", "áéíóöőúüű", "čćđšž", "ăâîşţ", "äöüßé")
_SIGNS = "\xa0€§©®°±µ·×«»„“”‘’–—…™"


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
    stray = len(STRAY.findall(as_utf8))
    if sum(not letter.isascii() for letter in as_utf8) >= 3 * stray:
        return "utf-8"
    if _is_central_european(sample):
        return _guessed(file, "cp1250")
    stretches = re.findall(rb"[\x80-\xff]+", sample)
    if 2 * sum(len(stretch) for stretch in stretches if len(stretch) > 2) <= sum(map(len, stretches)):
        return "cp1252"
    from charset_normalizer import from_bytes

    words = b" ".join(re.findall(rb"[^,;\t\r\n]*[\x80-\xff][^,;\t\r\n]*", sample[:8192]))
    best = from_bytes(words, cp_isolation=_LEGACY).best()
    return _guessed(file, best.encoding if best else "cp1252")


def _guessed(file: InputFile, encoding: str) -> str:
    file.warn(f"this is not UTF-8, and was read as {encoding}. If names look wrong, set --encoding.")
    return encoding


def _is_central_european(sample: bytes) -> bool:
    """Whether every accented word can be cp1250, and some word cannot be cp1252.

    Detectors go by letters' frequencies, which a table's few names do not show.
    """
    words = {word for word in re.findall(rb"[A-Za-z\x80-\xff]+", sample) if not word.isascii()}
    telling = (word for word in words if len(word) > 3 and re.search(rb"[a-z]", word))
    return any(not _spelt_in(_WESTERN, word, "cp1252") for word in telling) and all(
        _spelt_in(_CENTRAL, word, "cp1250") for word in words
    )


def _spelt_in(alphabets: Iterable[str], word: bytes, encoding: str) -> bool:
    accented = {letter for letter in word.decode(encoding, "replace").lower() if not letter.isascii()}
    return any(accented <= set(alphabet + _SIGNS) for alphabet in alphabets)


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

"""Any text log, read by a pattern such as `[{time}] {agent} -> {to}: {text}`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePath

from agentgauge.errors import BadInput
from agentgauge.formats.base import Format, InputFile
from agentgauge.formats.journals.columns import Columns
from agentgauge.formats.journals.fields import NAMES, layout_of, log_lines
from agentgauge.formats.journals.multiline import whole_messages
from agentgauge.formats.journals.runs import runs_of
from agentgauge.formats.tables.rows import is_json_rows
from agentgauge.records.runs import Run
from agentgauge.wording import nearest, quoted

_LONGEST = 1_000
_EXAMPLE = '"[{time}] {agent} -> {to}: {text}"'
_PIECE = re.compile(r"\{\{|\}\}(?!\})|\{([\w -]*)\}|\s+|.", re.DOTALL)
_TABLES = (".csv", ".tsv", ".json", ".jsonl", ".ndjson")

# A time may hold the spaces and colons that end other fields, so its usual shapes are tried first.
_DAY = r"[A-Za-z]{3} +\d\d?,?(?: \d{4},?)? |\d\d? [A-Za-z]{3} \d{4} |\d{1,4}[-/.]\d\d?[-/.]\d{1,4},?[ T-]"
_HOUR = r"\d{1,4}[:.]\d\d(?:[:.]\d\d)?(?:[.,:]\d{1,9})?(?: ?[AaPp][Mm])?(?: ?(?:Z|UTC|[+-]\d\d:?\d\d))?"
_TIME = rf"(?:[A-Za-z]{{3}} ){{2}} ?\d\d? {_HOUR} \d{{4}}|(?:[A-Za-z]{{3}},? )?(?:{_DAY})?{_HOUR}"
_CODE_SHAPES = {
    "%[aAbBp]": r"[^\W\d_]++",
    "%z": r"(?:Z|[+-]\d\d:?\d\d)",
    "(?:%[dfHIjmMSyY])+": r"\d++",
    " +": " ++",
}


@dataclass(frozen=True)
class LinePattern:
    """A compiled pattern for a log's lines.

    `names` are those of the expression's groups, in order. `ends_in_text` lets a message go on below.
    """

    names: tuple[str, ...]
    expression: re.Pattern[str]
    ends_in_text: bool

    def fields(self, text: str) -> dict[str, str] | None:
        found = self.expression.match(text)
        return found and dict(zip(self.names, found.groups(), strict=True))


def compile_pattern(pattern: str, time_format: str | None = None) -> LinePattern:
    """Compile a user's pattern for a log's lines.

    A field ends where the text after it first appears. `{}` skips a stretch, and `{{` is a brace. No field is ever
    tried again, so a long line that does not match costs no more than its length.
    """
    if len(pattern) > _LONGEST:
        raise _refusal(pattern, f"is longer than {_LONGEST:,} characters")
    names, literals = _pieces(pattern)
    named = tuple(name for name in names if name)
    layout = layout_of(named)
    if len(set(named)) < len(named):
        raise _refusal(pattern, f"has {{{next(name for name in named if named.count(name) > 1)}}} twice")
    if "text" not in layout.key_of and "kind" not in layout.key_of:
        raise _refusal(pattern, "has neither {text} nor {kind}")
    if "" in literals[1:-1]:
        raise _refusal(pattern, "has two fields with nothing between them")
    ends_in_text = not literals[-1] and names[-1] == layout.key_of.get("text")
    literals[-1] += "$"
    time = _shape_of(time_format) if time_format else _TIME
    shapes = (
        f"({time}|.+?)" if name == layout.key_of.get("time") else "(.+?)" if name else ".*?" for name in names
    )
    fields = (f"(?>{shape}{literal})" for shape, literal in zip(shapes, literals[1:], strict=True))
    return LinePattern(named, re.compile(literals[0] + "".join(fields)), ends_in_text)


def _shape_of(time_format: str) -> str:
    """An expression for the times that strptime's codes stand for."""
    return "".join(
        next((shape for code, shape in _CODE_SHAPES.items() if re.fullmatch(code, piece)), re.escape(piece))
        for piece in re.findall("|".join([*_CODE_SHAPES, "."]), time_format)
    )


def _pieces(pattern: str) -> tuple[list[str], list[str]]:
    """The fields' names, and as expressions the texts before, between and after them."""
    names: list[str] = []
    literals = [""]
    for piece in _PIECE.finditer(pattern.replace("\\t", "\t").strip()):
        if piece[1] is not None:
            names.append(piece[1].strip(" _"))
            literals.append("")
        elif piece[0] in ("{", "}"):
            raise _refusal(
                pattern, "has a brace that is no part of a field. Double it to mean the brace itself"
            )
        elif piece[0].isspace():
            literals[-1] += r"\t" if piece[0] == "\t" else r"(?<!\s)\s++"
        else:
            literals[-1] += re.escape(piece[0][0])
    return names, literals


def _refusal(pattern: str, fault: str) -> BadInput:
    return BadInput(f"The pattern {quoted(pattern)} {fault}. One that works is {_EXAMPLE}.", field="pattern")


def _recognises(file: InputFile) -> bool:
    # Tables may be given beside the logs, so one of those is a log only if the pattern fits it.
    if not file.options.pattern or file.source.kind != "text":
        return False
    pattern = compile_pattern(file.options.pattern, file.options.time_format)
    if PurePath(file.name).suffix.lower() not in _TABLES or file.options.format:
        return True
    return not is_json_rows(file) and any(pattern.fields(text) for _, text in log_lines(file))


def _read(file: InputFile) -> Iterator[Run]:
    pattern = compile_pattern(file.options.pattern or "", file.options.time_format)
    columns = Columns.among(file, pattern.names)
    layout = layout_of(pattern.names)
    for name in layout.others:
        if name not in columns.changed and (hint := nearest(name, NAMES)):
            file.warn("unused_field", f"the pattern's {{{name}}} is kept, but gives no evidence.", hint=hint)
    return runs_of(
        file, lambda _: whole_messages(file, pattern.fields, layout, pattern.ends_in_text), columns
    )


FORMAT = Format(
    "pattern",
    "a text log",
    _recognises,
    _read,
    lambda file: compile_pattern(file.options.pattern or "").names,
)

"""What survey tools add to the answers: further header rows, bookkeeping, and rows that nobody meant to count."""

import re
from collections.abc import Mapping, Sequence

from agentgauge.formats.base import InputFile
from agentgauge.formats.tables.rows import Table, first_rows, is_json_rows, table_of, table_under
from agentgauge.records.runs import plain_name

Columns = Mapping[str, Sequence[str]]

# Qualtrics' third header row starts so, wherever an empty row has pushed it.
IMPORT_ID = '{"ImportId"'

_CODE = re.compile(r"(\d+_)?(Q|QID|V)\d[\w.#]*")
_GRID_CODE = re.compile(r".+_\d+")
_BOOKKEEPING = re.compile(
    r"(response|respondent|collector|submission|network)?id|#|no\.?|nr\.?|row|index|unnamed:\d+|\(column\d+\)"
    r"|timestamp|date|time|(start|end|recorded|submit|completion|lastmodified)(date|time)(\(utc\))?|submittedat"
    r"|e?mail(address)?|(recipient)?(first|last)?name|recipientemail|username|ipaddress|customdata\d*|token"
    r"|status|progress|finished|duration\(inseconds\)|location(latitude|longitude|accuracy)|responseset"
    r"|external(data)?reference|distributionchannel|(user)?language|totalpoints|quizfeedback|rubricversion"
    r"|lastpage|startlanguage|date(submitted|started|lastaction)|datestamp|responsetype"
)
_OF_A_QUESTION = re.compile(
    r"Q_[A-Z][A-Za-z]+(Score|Duration|Duplicate|Stuffing|Date|URL|Language)|SC\d+|(Points|Feedback) - .+"
    r"|.+_(DO(_.+)?|First Click|Last Click|Page Submit|Click Count|NPS_GROUP)|.+ \[(Score|Feedback)\]"
)
# Qualtrics' status is a sum of flags: 1 for a preview, 2 for a test and 8 for spam.
_NOT_REAL = re.compile(r"1|2|8|9|12|17|.*(preview|test|spam).*", re.IGNORECASE)
_SEEN_BUT_UNANSWERED = "-99"


def survey_table(file: InputFile) -> tuple[Table, Sequence[str | None], int] | None:
    """The table, its columns' names, and the last line of any header that its rows still include.

    A name is None for a column that only says how a question was shown, or repeats its answer.
    """
    if file.source.kind != "parquet" and not is_json_rows(file) and _is_surveymonkey(file):
        (_, questions), (line, parts) = first_rows(file)[:2]
        return table_under(file, 0), _surveymonkey_names(questions, parts), line
    if (table := table_of(file)) is None:
        return None
    names = list(map(_qualtrics_name, table.header, table.wording)) if table.wording else table.header
    return table, names, 0


def wording_of(table: Table) -> dict[str, str]:
    """The question behind each of Qualtrics' columns that the survey's author has named."""
    pairs = zip(table.header, table.wording, strict=False)
    return {
        name: _qualtrics_question(name, text)
        for name, text in pairs
        if text and not (_CODE.fullmatch(name) or is_bookkeeping(name) or text.startswith("{"))
    }


def is_bookkeeping(name: str) -> bool:
    """Whether a column is the tool's own. Many hold small whole numbers, which would pass for answers."""
    return bool(_BOOKKEEPING.fullmatch(plain_name(name)) or _OF_A_QUESTION.fullmatch(name))


def is_shuffling_seed(name: str, columns: Columns) -> bool:
    """Whether this is LimeSurvey's `seed`, by which it shuffles the questions, and so names no item."""
    return plain_name(name) == "seed" and "lastpage" in map(plain_name, columns)


def uncounted_rows(columns: Columns) -> dict[int, tuple[str, str]]:
    """The rows of a Qualtrics export that do not count, each with the reason and a hint."""
    reasons = {
        row: ("left out as unfinished", 'To count such rows, delete the column "Finished".')
        for row, cell in enumerate(columns.get("Finished", ()))
        if cell.lower() in ("0", "false")
    }
    for name in ("Status", "DistributionChannel"):
        cells = enumerate(columns.get(name, ()))
        reasons |= {
            row: ("left out as a preview, a test or spam", "") for row, c in cells if _NOT_REAL.fullmatch(c)
        }
    return reasons


def without_codes(cells: Sequence[str]) -> list[str]:
    """A Qualtrics column with a blank for each question that was passed over."""
    return ["" if cell == _SEEN_BUT_UNANSWERED else cell for cell in cells]


def _qualtrics_name(name: str, text: str) -> str | None:
    """A name such as `Q2_1: The guards [Alert]`."""
    if re.fullmatch(r"V\d+", name) and text:
        return text
    if _OF_A_QUESTION.fullmatch(name):
        return None
    if _CODE.fullmatch(name) and text and text != name and not text.startswith("{"):
        return f"{name}: {_qualtrics_question(name, text)}"
    return name


def _qualtrics_question(name: str, text: str) -> str:
    text = " ".join(text.split()).removesuffix(" - Selected Choice")
    heading, _, row = text.rpartition(" - ")
    is_row = heading and _GRID_CODE.fullmatch(name) and row.count("(") == row.count(")")
    return f"{heading} [{row}]" if is_row else text


def _is_surveymonkey(file: InputFile) -> bool:
    rows = [cells for _, cells in first_rows(file)[:2]]
    if len(rows) < 2 or not (rows[0] and any(rows[1])):
        return False
    return plain_name(rows[0][0]) == "respondentid" and not any(rows[1][:2])


def _surveymonkey_names(questions: Sequence[str], parts: Sequence[str]) -> list[str]:
    # A question stands over its first column only, and the second row has each column's part of it.
    names, question = [], ""
    for index, text in enumerate(questions):
        question = " ".join(text.split()) or question
        part = " ".join(parts[index].split()) if index < len(parts) else ""
        whole = part in ("", "Response", "Open-Ended Response")
        names.append(text and question if whole else f"{question} [{part}]")
    return names

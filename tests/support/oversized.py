"""Files that are small or packed, and that take gigabytes unless they are refused in time."""

import gzip
import io
import zipfile

MEGA = 1_000_000
_LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"


def repeated(start, piece, end, megabytes=90):
    """A gzip file of `start`, so many megabytes of `piece`, and `end`."""
    middle = gzip.compress((piece * (MEGA // len(piece))).encode(), 1)
    return gzip.compress(start.encode()) + middle * megabytes + gzip.compress(end.encode())


def zipped(files, method=zipfile.ZIP_DEFLATED):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", method, compresslevel=1) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()


def workbook(rows, strings=(), *, after="", styles=""):
    """Make an Excel file.

    `rows` is the XML of a sheet's rows below its header, and `after` that of what follows them.
    """
    shared = "".join(f"<si><t>{text}</t></si>" for text in ("variant", "score", *strings))
    header = '<row r="1"><c r="A1" t="s"><v>0</v></c><c r="B1" t="s"><v>1</v></c></row>'
    link = '<Relationships><Relationship Id="r1" Type="{}/{}" Target="{}"/></Relationships>'
    return zipped(
        {
            "_rels/.rels": link.format(_LINKS, "officeDocument", "xl/workbook.xml"),
            "xl/_rels/workbook.xml.rels": link.format(_LINKS, "worksheet", "worksheets/sheet1.xml"),
            "xl/workbook.xml": f'<workbook xmlns="{_MAIN}" xmlns:r="{_LINKS}">'
            '<sheets><sheet name="Data" sheetId="1" r:id="r1"/></sheets></workbook>',
            "xl/styles.xml": f"<styleSheet>{styles}</styleSheet>",
            "xl/sharedStrings.xml": f"<sst>{shared}</sst>",
            "xl/worksheets/sheet1.xml": f"<worksheet><sheetData>{header}{rows}</sheetData>{after}</worksheet>",
        }
    )


def sharing_rows(count, start=2):
    """Rows whose variant is the first of the strings."""
    row = '<row r="{0}"><c r="A{0}" t="s"><v>2</v></c><c r="B{0}"><v>{0}</v></c></row>'
    return "".join(map(row.format, range(start, start + count)))


def one_shared_string(rows=20_000, letters=300_000):
    return workbook(sharing_rows(rows), ["x" * letters])


def _parquet(columns, **options):
    import pyarrow as pa
    import pyarrow.parquet as pq

    stream = io.BytesIO()
    pq.write_table(pa.table(columns), stream, compression="zstd", **options)
    return stream.getvalue()


def _one_word(word, kind, rows=20_000):
    import pyarrow as pa

    notes = pa.DictionaryArray.from_arrays(pa.array([0] * rows, pa.int32()), pa.array([word], kind(pa)))
    return _parquet({"score": range(rows), "note": notes}, store_schema=False)


def _lists_of_nothing():
    import pyarrow as pa

    row = pa.ListArray.from_arrays([0, MEGA], pa.nulls(MEGA, pa.int64()))
    return _parquet({"score": range(70), "trace": pa.chunked_array([row] * 70)})


def _keys(count):
    return ",".join(map('"k{}":1'.format, range(count)))


_LONG = ["x" * 300_000]
_ROW, _UNPACKED = "AGENTGAUGE_MAX_ROW_MB", "unpacks to more than"

# By the file's name: what makes it, and a part of its refusal.
FILES = {
    "shared.xlsx": (one_shared_string, _UNPACKED),
    "shared-unplaced.xlsx": (
        lambda: workbook("<row><c t='s'><v>2</v></c><c><v>1</v></c></row>" * 20_000, _LONG),
        _UNPACKED,
    ),
    "merged.xlsx": (
        lambda: workbook(
            sharing_rows(1) + '<row r="200000"><c r="B200000"><v>1</v></c></row>',
            _LONG,
            after='<mergeCells><mergeCell ref="A2:A200000"/></mergeCells>',
        ),
        _UNPACKED,
    ),
    "sparse.xlsx": (
        lambda: workbook("<row r='1000000'>" + "<c/>" * 16_000 + "<c><v>1</v></c></row>"),
        "spans 1,000,000 rows and 16,001 columns",
    ),
    "styles.xlsx": (lambda: workbook(sharing_rows(2), ["a"], styles="<a/>" * 10 * MEGA), "too many styles"),
    "words.parquet": (lambda: _one_word(_LONG[0], lambda pa: pa.string()), _UNPACKED),
    "bytes.parquet": (lambda: _one_word(b"x" * 30_000, lambda pa: pa.binary(30_000)), _UNPACKED),
    "lists.parquet": (_lists_of_nothing, _UNPACKED),
    "bzip2.zip": (lambda: zipped({"a.csv": "score\n1\n"}, zipfile.ZIP_BZIP2), "packed in an unusual way"),
    "list.jsonl.gz": (lambda: repeated('{"score":[', "1.5,", "1]}\n"), _ROW),
    "later.jsonl.gz": (lambda: repeated('{"score":1}\n{"score":[', "{},", "1]}\n"), _ROW),
    "text.jsonl.gz": (lambda: repeated('{"agent":"a","text":"', "word ", '"}\n'), _ROW),
    "event.jsonl.gz": (
        lambda: repeated('{"agent":"a","text":"Go"}\n{"agent":"a","text":"Go","x":[', "1,", "1]}\n"),
        _ROW,
    ),
    "nested.json.gz": (
        lambda: repeated('{"agent":"a","text":"Go","x":[', "[" + "1," * 50_000 + "1],", "1]}\n"),
        _UNPACKED,
    ),
    "keys.jsonl": (lambda: f"{{{_keys(200_000)}}}\n".encode(), "100,000 columns"),
    "fields.jsonl": (lambda: f'{{"agent":"a","text":"Go",{_keys(200_000)}}}\n'.encode(), "100,000 columns"),
    "long-path.jsonl": (lambda: f'{{"{"k" * 400}":{{{_keys(400_000)}}}}}\n'.encode(), "100,000 columns"),
    "diagonal.jsonl": (lambda: f"{{{_keys(50_000)}}}".replace(",", "}\n{").encode(), "which is too many"),
    "cells.csv.gz": (lambda: repeated("variant,score\na,1\nb,", "12,", "1\n", 100), _ROW),
    "header.csv.gz": (lambda: repeated("", "ab,", "c\n1,2\n", 100), _ROW),
    "cell.csv.gz": (lambda: repeated("variant,score\na,1\nb,", "x", "\n", 100), _ROW),
    "quoted.csv.gz": (lambda: repeated("variant,score\n" + "a,1\n" * 300, '"a,b,c,d,e,f\n",', "1\n"), _ROW),
    "ragged.csv": (
        lambda: (",".join(map("m{}".format, range(2_000))) + ",seed\n" + "1,2\n" * 300_000).encode(),
        "which is too many",
    ),
}

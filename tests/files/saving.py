"""Writes the same content as different people and programs would save it."""

import csv
import gzip
import io
import json
import zipfile
from collections.abc import Callable
from dataclasses import dataclass

from openpyxl import Workbook

from tasks.reading.files import File

FULL_WIDTH = str.maketrans("0123456789", "０１２３４５６７８９")
LITTER = ("README.txt", ".DS_Store", "Thumbs.db", "desktop.ini", "~$open.xlsx")


class Id(str):
    """A value that names an item."""


class Fixed(dict):
    """An object whose keys are data, and not the names of fields."""


def same(value):
    return value


@dataclass(frozen=True)
class Style:
    """The defaults give the clean file. A format passes over what does not concern it."""

    encoding: str = "utf-8"
    newline: str = "\n"
    json_lines: bool = False
    rows_as: str = "csv"  # where a table may also be JSON
    workbook: bool = False
    key: Callable = same
    id: Callable = same
    whole: Callable = same
    separator: str = ""
    decimal: str = "."
    gaps: bool = False
    title: bool = False
    packing: str = ""

    def value(self, value):
        if isinstance(value, dict):
            key = same if isinstance(value, Fixed) else self.key
            return {key(name): self.value(inner) for name, inner in value.items()}
        if isinstance(value, list):
            return [self.value(inner) for inner in value]
        if isinstance(value, Id):
            return self.id(str(value))
        return self.whole(value) if type(value) is int else value

    def cell(self, value):
        text = str(self.value(value))
        return text.replace(".", self.decimal) if type(value) is float else text

    def text(self, name, text):
        data = text.replace("\n", self.newline).encode(self.encoding)
        return File(name, data)

    def json(self, name, rows):
        lines = [json.dumps(self.value(row), ensure_ascii=False) for row in rows]
        gap = "\n\n" if self.gaps else "\n"
        text = gap.join(lines) if self.json_lines else "[\n" + f",{gap}".join(lines) + "\n]"
        return self.text(f"{name}.json", text + gap)

    def rows(self, name, rows):
        return self.json(name, rows) if self.rows_as == "json" else self.table(name, rows)

    def table(self, name, rows):
        lines = [list(map(self.key, rows[0])), *(list(map(self.cell, r.values())) for r in rows)]
        lines = self._framed(lines, [""] * len(lines[0]))
        if self.workbook:
            book, buffer = Workbook(), io.BytesIO()
            for line in lines:
                book.active.append(line)
            book.save(buffer)
            return File(f"{name}.xlsx", buffer.getvalue())
        buffer = io.StringIO()
        csv.writer(buffer, delimiter=self.separator or ",", lineterminator="\n").writerows(lines)
        return self.text(f"{name}.csv", buffer.getvalue())

    def lines(self, name, rows, separator):
        """Fields without a header or quoting."""
        lines = self._framed([list(map(self.cell, row)) for row in rows], ["", ""])
        mark = self.separator or separator
        return self.text(name, "".join(mark.join(line) + "\n" for line in lines))

    def markup(self, name, lines):
        return self.text(name, ("\n\n" if self.gaps else "\n").join(lines) + "\n")

    def toml_line(self, key, value):
        spelled = json.dumps(self.value(value), ensure_ascii=False)
        return f"{key if self.key is same else json.dumps(self.key(key))} = {spelled}"

    def _framed(self, lines, empty):
        if self.gaps:
            lines = [line for filled in lines for line in (filled, empty, [])]
        return [["提出するデータの表, 2027"], [], *lines] if self.title else lines

    def packed(self, files):
        if self.packing == "gzip":
            return [File(f"{file.name}.gz", gzip.compress(file.data, mtime=0)) for file in files]
        if not self.packing:
            return files
        folder = "提出\\last one\\" if self.packing == "windows" else "upload/final/"
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            members = {folder + file.name: file.data for file in files}
            members |= {f"__MACOSX/._{file.name}": b"\0\5" for file in files}
            members |= {folder + name: b"\0litter" for name in LITTER} | {"upload/": b""}
            for name, data in members.items():
                archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
        return [File("UPLOAD.ZIP", buffer.getvalue())]


# Variants of one group exclude each other.
GROUPS = [
    {
        "BOM": {"encoding": "utf-8-sig"},
        "UTF-16": {"encoding": "utf-16"},
        "Shift_JIS": {"encoding": "cp932"},
        "EUC-JP": {"encoding": "euc_jp"},
    },
    {"CRLF": {"newline": "\r\n"}, "CR": {"newline": "\r"}},
    {
        "JSON Lines": {"json_lines": True, "rows_as": "json"},
        "JSON for a table": {"rows_as": "json"},
        "XLSX": {"workbook": True},
    },
    {"capital keys": {"key": str.upper}, "spaced keys": {"key": lambda key: f" {key.title()} "}},
    {"padded ids": {"id": " {}  ".format}},
    {
        '"12"': {"whole": str},
        "12.0": {"whole": float},
        "１２": {"whole": lambda number: str(number).translate(FULL_WIDTH)},
    },
    {"semicolons": {"separator": ";"}, "tabs": {"separator": "\t"}},
    {"decimal commas": {"decimal": ","}},
    {"empty rows": {"gaps": True}},
    {"title": {"title": True}},
    {
        "gzip": {"packing": "gzip"},
        "zip": {"packing": "mac"},
        "zip from Windows": {"packing": "windows"},
    },
]
VARIANTS = {name: change for group in GROUPS for name, change in group.items()}


def style_of(*variants):
    return Style(**{key: value for name in variants for key, value in VARIANTS[name].items()})

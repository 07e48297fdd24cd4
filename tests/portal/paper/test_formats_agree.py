"""Each format is read back by a reader of its own, which shares nothing with its writer."""

import csv
import io
import re
from html.parser import HTMLParser

import openpyxl
from markdown_it import MarkdownIt

from portal.runs.models import Run
from tests.portal.paper.papers import OVERALL, url
from tests.portal.world import shifted

TEAM = "R&D_100% {東京}"
DESCRIPTION = "=SUM(A1:A9) <b>and</b> *more* | #1"


class Rows(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.rows, self.in_cell = [], False
        self.feed(re.search("<tbody>(.*)</tbody>", html, re.S)[1])

    def handle_starttag(self, tag, attributes):
        if tag == "tr":
            self.rows.append([])
        elif tag == "td":
            self.rows[-1].append("")
            self.in_cell = True

    def handle_endtag(self, tag):
        self.in_cell &= tag != "td"

    def handle_data(self, data):
        if self.in_cell:
            self.rows[-1][-1] += data


def from_markdown(data):
    return Rows(MarkdownIt().enable("table").render(data.decode())).rows


def from_latex(data):
    signs = {"textless": "<", "textgreater": ">", "textbar": "|"}

    def plain(cell):
        cell = re.sub(r"\\(textless|textgreater|textbar)\b", lambda found: signs[found[1]], cell)
        return re.sub(r"\\([&%#_{}])|\\[a-z]+ ?|\\-|[{}]", lambda found: found[1] or "", cell)

    body = data.decode().partition(r"\midrule")[2].partition(r"\bottomrule")[0]
    rows = [line.removesuffix(r" \\") for line in body.splitlines() if line.endswith(r" \\")]
    return [[plain(cell) for cell in row.split(" & ")] for row in rows]


def from_csv(data):
    _header, *rows = csv.reader(io.StringIO(data.decode("utf-8-sig")))
    return [[re.sub("^'(?==)", "", field) for field in row] for row in rows]


def from_workbook(data):
    def shown(cell):
        assert cell.data_type != "f"
        if cell.data_type == "s":
            assert not re.fullmatch(r"[\d.]+", cell.value), "a number must be a number"
            return cell.value
        return f"{cell.value:.{len(cell.number_format.partition('.')[2])}f}"

    rows = openpyxl.load_workbook(io.BytesIO(data)).active.iter_rows(min_row=3, max_row=4)
    return [[shown(cell) for cell in row] for row in rows]


def with_counts_apart(rows):
    """A spreadsheet has the counts behind a ratio in columns of their own."""

    def parts(cell):
        counted = re.fullmatch(r"([\d.]+) \((\d+)/(\d+)\)", cell)
        return counted.groups() if counted else [cell]

    return [[part for cell in row for part in parts(cell)] for row in rows]


def test_the_page_and_every_format_agree_cell_by_cell(world):
    client = world.client("organizer")
    world.team.code = TEAM
    world.team.full_clean()
    world.team.save()
    ours = world.send(shifted(1))
    world.send(shifted(3), who="rival")
    Run.objects.update(description="Plain")
    Run.objects.filter(pk=ours.pk).update(description=DESCRIPTION)

    expected = {
        OVERALL: [
            ["1", f"{TEAM}-01", TEAM, *["0.925", "37", "40"] * 2, "0.925"],
            ["2", "THEIRS-01", "THEIRS", *["0.775", "31", "40"] * 2, "0.775"],
        ],
        "formal-spans-runs": [[TEAM, f"{TEAM}-01", DESCRIPTION], ["THEIRS", "THEIRS-01", "Plain"]],
    }
    readers = {"tex": from_latex, "csv": from_csv, "md": from_markdown, "xlsx": from_workbook}
    for key, rows in expected.items():
        found = {"page": Rows(client.get(url(world, "paper-exhibit", key)).text).rows}
        for extension, read in readers.items():
            found[extension] = read(client.get(url(world, "paper-file", key, extension)).getvalue())
        assert {name: with_counts_apart(cells) for name, cells in found.items()} == dict.fromkeys(
            found, rows
        )

"""A report's table as a download."""

from django.http import FileResponse, Http404

from portal.campaigns.models import Task
from portal.downloads import download
from tasks.tables.csv import to_csv
from tasks.tables.latex import to_latex
from tasks.tables.model import Table

# Without the BOM, Excel misreads Japanese.
FORMATS = {"csv": (to_csv, "utf-8-sig"), "tex": (to_latex, "utf-8")}


def download_table(task: Task, table: Table, name: str, extension: str) -> FileResponse:
    if extension not in FORMATS:
        raise Http404
    render, encoding = FORMATS[extension]
    stem = "-".join([task.campaign.slug, task.phase.slug, task.slug, name])
    return download(f"{stem}.{extension}", render(table).encode(encoding))

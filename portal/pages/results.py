"""A task's result tables, and the same as files."""

from django.http import FileResponse, HttpRequest, HttpResponse
from django.template.response import TemplateResponse

from portal.campaigns.models import Task
from portal.downloads import download
from portal.reports.charts import bar_chart
from portal.reports.tables import ResultView
from portal.teams.access import public
from portal.teams.viewer import Viewer
from tasks.i18n import gettext
from tasks.tables.csv import to_csv
from tasks.tables.latex import to_latex


@public
def page(request: HttpRequest, viewer: Viewer, task: Task) -> HttpResponse:
    view = ResultView.chosen(viewer, task, request.GET)
    table = view.table()
    context = {
        "view": view,
        "table": table,
        "chart": bar_chart(table, view.layout) if table.rows else None,
        "sortable": [shown.measure for shown in view.layout.columns],
        "variants_label": gettext(task.task_type().variants_label),
        "sight": view.results.sight.value,
        "unscored": [run for run in view.results.runs if not view.results.entries[run.pk].measures],
    }
    return TemplateResponse(request, "pages/results.html", context)


@public
def as_csv(request: HttpRequest, viewer: Viewer, task: Task) -> FileResponse:
    view = ResultView.chosen(viewer, task, request.GET)
    # Without the BOM, Excel misreads Japanese.
    return download(f"{_stem(view)}.csv", to_csv(view.table()).encode("utf-8-sig"))


@public
def as_latex(request: HttpRequest, viewer: Viewer, task: Task) -> FileResponse:
    view = ResultView.chosen(viewer, task, request.GET)
    return download(f"{_stem(view)}.tex", to_latex(view.table()).encode())


def _stem(view: ResultView) -> str:
    task = view.results.task
    choices = [choice.name for choice in (view.layout, view.subset, view.variant) if choice]
    return "-".join(filter(None, [task.campaign.slug, task.phase.slug, task.slug, *choices]))

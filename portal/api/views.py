from typing import Any

from django.shortcuts import get_object_or_404
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from portal.campaigns.models import Campaign, Task
from portal.exchange.importer import UNKNOWN_MEASURE
from portal.forms import as_file
from portal.middleware import received_at
from portal.reports.official import with_official_runs
from portal.reports.standings import own_results, standings
from portal.runs.admission import require_team
from portal.runs.intake import accept_run
from portal.runs.models import Run
from portal.teams.access import find_task
from portal.teams.viewer import Viewer
from tasks.problems import Place, Refused, nearest
from tasks.tables.results import order_entries, rank_entries


def _task(request: Request, campaign: str, phase: str, task: str) -> tuple[Viewer, Task]:
    viewer = Viewer.of(request.user, get_object_or_404(Campaign, slug=campaign))
    return viewer, find_task(viewer.campaign, phase, task)


def _run_json(viewer: Viewer, run: Run) -> dict[str, Any]:
    measures = own_results(viewer, run).entries[run.pk].measures
    return {"id": run.pk, "name": run.name, "status": run.status, "measures": measures or None}


class TaskRuns(APIView):
    def post(self, request: Request, **slugs: str) -> Response:
        viewer, task = _task(request, **slugs)
        run, is_new = accept_run(
            task,
            require_team(viewer.team),
            viewer.person,
            [as_file(upload) for upload in request.FILES.getlist("file")],
            received_at(request),
            description=request.POST.get("description", ""),
        )
        return Response(_run_json(viewer, run), 202 if is_new else 200)


class RunDetail(APIView):
    def get(self, request: Request, run_id: int) -> Response:
        viewer = Viewer.of(request.user, get_object_or_404(Campaign, teams__runs=run_id))
        run = get_object_or_404(Run.objects.open_to(viewer).with_status(), pk=run_id)
        return Response(_run_json(viewer, run))


class TaskResults(APIView):
    permission_classes = [AllowAny]

    def get(self, request: Request, **slugs: str) -> Response:
        viewer, task = _task(request, **slugs)
        asked = request.query_params.get("measure")
        results = standings(viewer, task, breakdowns=bool(asked and task.scheme().subset_of(asked)))
        scheme, name = results.scheme, asked or results.primary
        if scheme.measure(name) is None:
            guess = nearest(name, (measure.name for measure in scheme.measures))
            raise Refused(UNKNOWN_MEASURE(Place(field="measure"), nearest=guess))
        results = with_official_runs(results, name)
        runs = {results.entries[run.pk].run: run for run in results.runs}
        entries = order_entries(list(results.entries.values()), scheme, name)
        rows = [
            {
                "run": runs[entry.run].name,
                "team": runs[entry.run].team.code,
                "rank": rank,
                "complete": entry.is_complete(scheme.part_of(name)),
                "measures": entry.measures or None,
            }
            for entry, rank in zip(entries, rank_entries(entries, scheme, name), strict=True)
        ]
        return Response({"rows": rows})

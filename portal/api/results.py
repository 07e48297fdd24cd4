"""A task's results, as far as the caller may see them."""

from collections.abc import Iterator
from typing import Any

from django.utils.translation import gettext_noop
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from portal.api.base import PublicRoute
from portal.api.parsing import PageQuery, Pagination
from portal.api.run_serializers import SCOPE, GradingModelSerializer
from portal.api.tasks import variant_names
from portal.campaigns.models import Task
from portal.results.columns import UNKNOWN_MEASURE
from portal.results.model_scores import models_behind
from portal.results.official_runs import undecided_runs, with_official_runs
from portal.results.results import Results
from portal.results.standings import standings
from portal.teams.permissions import Visibility
from tasks.problems import Fault, Place, Refused, nearest
from tasks.tables.results import order_entries, rank_entries

UNKNOWN_VARIANT = Fault(
    "unknown-variant", gettext_noop("The task has no such variant. Its variants are: {known}")
)


class VariantQuery(serializers.Serializer[Any]):
    variant = serializers.CharField(
        max_length=200, required=False, help_text="One of the task's `variants`."
    )


class ResultsQuery(VariantQuery, PageQuery):
    measure = serializers.CharField(
        max_length=200, required=False, help_text="Rank by this, not by the primary measure."
    )


class RowSerializer(serializers.Serializer[Any]):
    run = serializers.CharField()
    team = serializers.CharField()
    rank = serializers.IntegerField(allow_null=True)
    complete = serializers.BooleanField()
    official = serializers.BooleanField(
        allow_null=True, help_text="`null` if it depends on scores that you cannot see yet."
    )
    notes = serializers.ListField(child=serializers.CharField())
    measures = serializers.DictField(child=serializers.FloatField(allow_null=True), allow_null=True)


class ResultsSerializer(serializers.Serializer[Any]):
    measure = serializers.CharField(help_text="The measure that the runs are ranked by.")
    variant = serializers.CharField(allow_null=True)
    scope = serializers.CharField(help_text=SCOPE)
    models = GradingModelSerializer(many=True)
    count = serializers.IntegerField()
    next = serializers.URLField(allow_null=True)
    previous = serializers.URLField(allow_null=True)
    rows = RowSerializer(many=True)


def find_variant(task: Task, name: str | None) -> str | None:
    if name and name not in (known := variant_names(task)):
        raise Refused(UNKNOWN_VARIANT(Place(field="variant"), known=", ".join(known) or "–"))
    return name


@extend_schema(parameters=[ResultsQuery], responses=ResultsSerializer)
class TaskResults(PublicRoute):
    def get(self, request: Request, **route: str) -> Response:
        """The runs, best first. All of them, unless `page` or `page_size` is given."""
        task, query = self.task, self.query(ResultsQuery)
        variant, measure = find_variant(task, query.get("variant")), query.get("measure", "")
        breakdowns = bool(measure and task.scheme().subset_of(measure))
        results = standings(self.viewer, task, variant, breakdowns)
        measure = _require_measure(results, measure) if measure else results.primary
        rows = list(_rows(with_official_runs(results, measure), measure))
        answer = {
            "measure": measure,
            "variant": variant or next(iter(variant_names(task)), None),
            "scope": results.visibility.value,
            "models": models_behind(results),
            "count": len(rows),
            "next": None,
            "previous": None,
            "rows": rows,
        }
        if query.keys() & {"page", "page_size"}:
            pagination = Pagination()
            answer["rows"] = pagination.paginate_queryset(rows, request)
            answer |= {
                "next": pagination.get_next_link(),
                "previous": pagination.get_previous_link(),
            }
        return Response(answer)


def _require_measure(results: Results, name: str) -> str:
    is_hidden = results.visibility is not Visibility.WHOLE and results.scheme.is_secret(name)
    if is_hidden or results.scheme.measure(name) is None:
        guess = nearest(name, (measure.name for measure in results.scheme.measures))
        raise Refused(UNKNOWN_MEASURE(Place(field="measure"), nearest=guess))
    return name


def _rows(results: Results, measure: str) -> Iterator[dict[str, Any]]:
    scheme, part = results.scheme, results.scheme.part_of(measure)
    runs = {id(results.entries[run.pk]): run for run in results.runs}
    undecided = undecided_runs(results, part)
    entries = order_entries(list(results.entries.values()), scheme, measure)
    for entry, rank in zip(entries, rank_entries(entries, scheme, measure), strict=True):
        run = runs[id(entry)]
        yield {
            "run": run.name,
            "team": run.team.code,
            "rank": rank,
            "complete": entry.is_complete(part, measure),
            "official": None if run.pk in undecided else entry.official,
            "notes": entry.notes,
            "measures": entry.measures or None,
        }

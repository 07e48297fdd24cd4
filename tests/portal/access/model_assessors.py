from django.urls import reverse

from portal.assessments.model_assessors import add_model
from portal.assessments.model_files import import_model
from tests.portal.access import NOBODY, ORGANIZER, Route
from tests.portal.pooled import Pooled, text_file


def routes(world):
    pooled = Pooled.example(world)
    pooled.judge(round := pooled.open(1))
    imported, _ = import_model(round, "imported", text_file("qrels", "1 0 N01 2"), None)
    asked, unit = {"model_id": add_model(round, "asked", None).pk}, round.units.first().token
    return [
        Route(round.url("round-models"), ORGANIZER),
        Route(round.url("round-models"), ORGANIZER, "post"),
        Route(round.url("round-models-file", name="agreement", extension="csv"), ORGANIZER),
        Route(round.url("round-model", **asked), ORGANIZER),
        Route(round.url("round-model-token", **asked), ORGANIZER, "post"),
        Route(round.url("round-model-change", **asked), ORGANIZER, "post"),
        Route(round.url("round-model-grades", model_id=imported.pk, kind="qrels"), ORGANIZER),
        # No person's token opens these.
        Route(reverse("model-plan"), NOBODY, "post"),
        Route(reverse("model-unit", args=[unit]), NOBODY),
        Route(reverse("model-reply", args=[unit]), NOBODY, "post"),
    ]

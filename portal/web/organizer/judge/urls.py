from django.urls import path

from portal.teams.access import CAMPAIGN, TASK
from portal.web.organizer.judge import (
    agreement,
    correlation,
    importing,
    judgments,
    known_units,
    links,
    model_assessors,
    pools,
    round_setup,
    rounds,
)

ROUND = f"{TASK}rounds/<int:round_id>/"
MODEL = f"{ROUND}models/<int:model_id>/"
FILE = "<slug:name>.<slug:extension>"

urlpatterns = [
    path(f"{CAMPAIGN}organize/judging/", rounds.of_campaign, name="judging"),
    path(f"{TASK}rounds/", rounds.of_task, name="rounds"),
    path(f"{TASK}rounds/new/", round_setup.new, name="round-new"),
    path(ROUND, rounds.overview, name="round"),
    path(f"{ROUND}settings/", round_setup.settings, name="round-settings"),
    path(f"{ROUND}form/", round_setup.questions, name="round-form"),
    path(f"{ROUND}pool/", pools.page, name="round-pool"),
    path(f"{ROUND}pool/ids/", pools.ids, name="round-pool-ids"),
    path(f"{ROUND}practice/", known_units.practice, name="round-practice"),
    path(
        f"{ROUND}practice/<int:practice_id>/remove/",
        known_units.remove_practice,
        name="round-practice-remove",
    ),
    path(f"{ROUND}checks/", known_units.checks, name="round-checks"),
    path(
        f"{ROUND}checks/<int:check_id>/remove/", known_units.remove_check, name="round-check-remove"
    ),
    path(f"{ROUND}links/", links.page, name="round-links"),
    path(f"{ROUND}links/<int:link_id>/replace/", links.replace, name="round-link-replace"),
    path(f"{ROUND}links/<int:link_id>/end/", links.end, name="round-link-end"),
    path(f"{ROUND}open/", rounds.start, name="round-open"),
    path(f"{ROUND}close/", rounds.close, name="round-close"),
    path(f"{ROUND}delete/", rounds.delete, name="round-delete"),
    path(f"{ROUND}remind/", rounds.send_reminders, name="round-remind"),
    path(f"{ROUND}runs/", rounds.add_runs, name="round-runs"),
    path(f"{ROUND}assessors/", rounds.add_assessors, name="round-assessors"),
    path(f"{ROUND}assessors/<int:assessor_id>/", rounds.change_assessor, name="round-assessor"),
    path(f"{ROUND}units/", judgments.units, name="round-units"),
    path(f"{ROUND}units/<int:unit_id>/", judgments.adjudicate_unit, name="round-adjudicate"),
    path(f"{ROUND}files/", importing.files, name="round-files"),
    path(f"{ROUND}judgments.csv", judgments.export, {"kind": "csv"}, name="round-csv"),
    path(f"{ROUND}judgments.xlsx", judgments.export, {"kind": "xlsx"}, name="round-xlsx"),
    path(f"{ROUND}models/", model_assessors.of_round, name="round-models"),
    path(f"{ROUND}models/{FILE}", model_assessors.table_file, name="round-models-file"),
    path(MODEL, model_assessors.page, name="round-model"),
    path(f"{MODEL}token/", model_assessors.replace_token, name="round-model-token"),
    path(f"{MODEL}change/", model_assessors.change, name="round-model-change"),
    path(f"{MODEL}grades.<slug:kind>", model_assessors.export, name="round-model-grades"),
    path(f"{TASK}agreement/", agreement.page, name="agreement"),
    path(f"{TASK}agreement/{FILE}", agreement.as_file, name="agreement-file"),
    path(f"{TASK}correlation/", correlation.overview, name="correlation"),
    path(f"{TASK}correlation/{FILE}", correlation.as_file, name="correlation-file"),
    path(f"{TASK}correlation/intervals/", correlation.intervals, name="correlation-intervals"),
    path(f"{TASK}correlation/tests/", correlation.tests, name="correlation-tests"),
    path(f"{TASK}correlation/plot/", correlation.measure, name="correlation-measure"),
    path(f"{TASK}correlation/plot/points.csv", correlation.points, name="correlation-points"),
    path(f"{TASK}correlation/runs/<int:run_id>/", correlation.run, name="correlation-run"),
]

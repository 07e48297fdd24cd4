from django.urls import path

from portal.assessments.views import classes, conduct, importing, judgments, planning, screen
from portal.teams.access import CAMPAIGN, TASK

ROUND = f"{TASK}rounds/<int:round_id>/"
ASSESS = f"{CAMPAIGN}assess/<int:round_id>/"

urlpatterns = [
    path(f"{CAMPAIGN}assess/", screen.my_rounds, name="assess"),
    path(ASSESS, screen.screen, name="assess-round"),
    path(f"{ASSESS}units/<uuid:token>/", screen.unit, name="assess-unit"),
    path(f"{ASSESS}classes/", classes.page, name="assess-classes"),
    path(f"{ASSESS}grades/", screen.save, name="assess-save"),
    path(f"{CAMPAIGN}organize/judging/", conduct.of_campaign, name="judging"),
    path(f"{TASK}rounds/", conduct.of_task, name="rounds"),
    path(f"{TASK}rounds/new/", planning.new, name="round-new"),
    path(ROUND, conduct.overview, name="round"),
    path(f"{ROUND}settings/", planning.settings, name="round-settings"),
    path(f"{ROUND}form/", planning.questions, name="round-form"),
    path(f"{ROUND}practice/", planning.practice, name="round-practice"),
    path(
        f"{ROUND}practice/<int:practice_id>/remove/",
        planning.remove_practice,
        name="round-practice-remove",
    ),
    path(f"{ROUND}open/", conduct.start, name="round-open"),
    path(f"{ROUND}close/", conduct.close, name="round-close"),
    path(f"{ROUND}delete/", conduct.delete, name="round-delete"),
    path(f"{ROUND}remind/", conduct.send_reminders, name="round-remind"),
    path(f"{ROUND}runs/", conduct.add_runs, name="round-runs"),
    path(f"{ROUND}assessors/", conduct.add_assessors, name="round-assessors"),
    path(f"{ROUND}assessors/<int:assessor_id>/", conduct.change_assessor, name="round-assessor"),
    path(f"{ROUND}units/", judgments.units, name="round-units"),
    path(f"{ROUND}units/<int:unit_id>/", judgments.settle, name="round-adjudicate"),
    path(f"{ROUND}files/", importing.files, name="round-files"),
    path(f"{ROUND}judgments.csv", judgments.export, {"kind": "csv"}, name="round-csv"),
    path(f"{ROUND}judgments.xlsx", judgments.export, {"kind": "xlsx"}, name="round-xlsx"),
]

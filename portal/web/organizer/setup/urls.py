from django.urls import URLPattern, path

from portal.teams.access import CAMPAIGN, TASK
from portal.web.organizer.setup import (
    campaign,
    content,
    delete,
    new_campaign,
    people,
    quickstart,
    quickstart_fields,
    run_questions,
    score_check,
    staff,
    task_files,
    task_settings,
)

SETUP = f"{CAMPAIGN}setup/"
SETTINGS = {"form_class": campaign.SettingsForm}
REGISTRATION = {"form_class": campaign.RegistrationForm}


def _record_routes(kind: content.Kind) -> list[URLPattern]:
    at, name, given = f"{SETUP}{kind.name}/", f"setup-{kind.name}", {"kind": kind}
    routes = [
        path(f"{at}new/", content.edit, given, name=f"{name}-new"),
        path(f"{at}<int:record_id>/", content.edit, given, name=f"{name}-edit"),
        path(f"{at}<int:record_id>/delete/", content.delete, given, name=f"{name}-delete"),
    ]
    if kind.listed_at == name:
        routes.append(path(at, content.listing, given, name=name))
    return routes


urlpatterns = [
    path("welcome/<str:key>/", staff.first_staff, name="first-staff"),
    path("staff/", staff.staff, name="staff"),
    path("new-campaign/", new_campaign.new_campaign, name="new-campaign"),
    path(SETUP, campaign.settings, SETTINGS, name="setup-settings"),
    path(f"{SETUP}registration/", campaign.settings, REGISTRATION, name="setup-registration"),
    path(f"{SETUP}announce/", campaign.announce, name="setup-announce"),
    path(f"{SETUP}delete/", delete.campaign, name="setup-delete"),
    path(f"{SETUP}teams/<int:team_id>/delete/", delete.team, name="delete-team"),
    path(f"{SETUP}questions/", run_questions.questions, name="setup-questions"),
    path(f"{SETUP}people/", people.people, name="setup-people"),
    path(f"{SETUP}people/two-factor/", people.two_factor, name="setup-two-factor"),
    path(f"{SETUP}people/<int:membership_id>/revoke/", people.revoke, name="setup-revoke"),
    path(f"{SETUP}file/", campaign.campaign_file, name="setup-campaign-file"),
    path(f"{SETUP}file/export/", campaign.export, name="setup-export"),
    path(f"{SETUP}tasks/", task_settings.listing, name="setup-tasks"),
    path(f"{SETUP}phases/<int:phase_id>/new-task/", task_settings.add, name="setup-new-task"),
    *_record_routes(content.PAGES),
    *_record_routes(content.MILESTONES),
    *_record_routes(content.RESOURCES),
    *_record_routes(content.PHASES),
    path(f"{TASK}settings/", task_settings.settings, name="task-settings"),
    path(f"{TASK}delete/", task_settings.delete, name="task-delete"),
    path(f"{TASK}files/", task_files.files, name="task-files"),
    path(f"{TASK}gold/<int:number>/", task_files.gold_version, name="gold-version"),
    path(f"{TASK}sheet/drop/", task_files.drop_sheet, name="drop-sheet"),
    path(f"{TASK}baselines/<str:name>/", task_files.baseline, name="baseline"),
    path(f"{CAMPAIGN}quickstart/", quickstart.drop, name="quickstart"),
    path(f"{CAMPAIGN}quickstart/<str:key>/", quickstart.review, name="quickstart-review"),
    path(
        f"{CAMPAIGN}quickstart/<str:key>/fields/", quickstart_fields.ask, name="quickstart-fields"
    ),
    path(f"{TASK}files/check/", score_check.of_task, name="score-check"),
    path(f"{SETUP}checks/<uuid:ticket>/", score_check.progress, name="score-check-progress"),
]

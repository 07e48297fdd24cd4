from django.urls import URLPattern, path

from portal.organize.setup import (
    campaign,
    creating,
    deleting,
    people,
    questions,
    records,
    staff,
    task_files,
    task_settings,
)
from portal.teams.access import CAMPAIGN, TASK

SETUP = f"{CAMPAIGN}setup/"


def _record_routes(kind: records.Kind) -> list[URLPattern]:
    at, name, given = f"{SETUP}{kind.name}/", f"setup-{kind.name}", {"kind": kind}
    routes = [
        path(f"{at}new/", records.edit, given, name=f"{name}-new"),
        path(f"{at}<int:record_id>/", records.edit, given, name=f"{name}-edit"),
        path(f"{at}<int:record_id>/delete/", records.delete, given, name=f"{name}-delete"),
    ]
    if kind.listed_at == name:
        routes.append(path(at, records.listing, given, name=name))
    return routes


urlpatterns = [
    path("welcome/<str:key>/", staff.first_staff, name="first-staff"),
    path("staff/", staff.staff, name="staff"),
    path("new-campaign/", creating.new_campaign, name="new-campaign"),
    path(SETUP, campaign.settings, {"form_class": campaign.SettingsForm}, name="setup-settings"),
    path(
        f"{SETUP}registration/",
        campaign.settings,
        {"form_class": campaign.RegistrationForm},
        name="setup-registration",
    ),
    path(f"{SETUP}announce/", campaign.announce, name="setup-announce"),
    path(f"{SETUP}delete/", deleting.campaign, name="setup-delete"),
    path(f"{SETUP}teams/<int:team_id>/delete/", deleting.team, name="delete-team"),
    path(f"{SETUP}questions/", questions.questions, name="setup-questions"),
    path(f"{SETUP}people/", people.people, name="setup-people"),
    path(f"{SETUP}people/two-factor/", people.two_factor, name="setup-two-factor"),
    path(f"{SETUP}people/<int:membership_id>/revoke/", people.revoke, name="setup-revoke"),
    path(f"{SETUP}file/", campaign.exchange, name="setup-exchange"),
    path(f"{SETUP}file/export/", campaign.export, name="setup-export"),
    path(f"{SETUP}tasks/", task_settings.listing, name="setup-tasks"),
    path(f"{SETUP}phases/<int:phase_id>/new-task/", task_settings.add, name="setup-new-task"),
    *_record_routes(records.PAGES),
    *_record_routes(records.MILESTONES),
    *_record_routes(records.RESOURCES),
    *_record_routes(records.PHASES),
    path(f"{TASK}settings/", task_settings.settings, name="task-settings"),
    path(f"{TASK}delete/", task_settings.delete, name="task-delete"),
    path(f"{TASK}files/", task_files.files, name="task-files"),
    path(f"{TASK}gold/<int:number>/", task_files.gold_version, name="gold-version"),
    path(f"{TASK}sheet/drop/", task_files.drop_sheet, name="drop-sheet"),
    path(f"{TASK}baselines/<str:name>/", task_files.baseline, name="baseline"),
]

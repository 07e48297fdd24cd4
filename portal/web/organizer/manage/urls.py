from django.urls import path

from portal.teams.access import CAMPAIGN, TASK
from portal.web.organizer.manage import (
    announcements,
    dashboard,
    external_scores,
    preview,
    replay,
    rescoring,
    runs,
    teams,
)

ORGANIZE = f"{CAMPAIGN}organize/"
TEAM = f"{ORGANIZE}teams/<int:team_id>/"
REGISTRATION = f"{ORGANIZE}registrations/<int:registration_id>/"
ANNOUNCEMENT = f"{ORGANIZE}announcements/<int:announcement_id>/"
SCRIPT = f"{TASK}external/scripts/<int:script_id>/"

urlpatterns = [
    path(ORGANIZE, dashboard.page, name="organize"),
    path(f"{ORGANIZE}live/", dashboard.page, {"template": "_dashboard"}, name="organize-live"),
    path(f"{ORGANIZE}score-again/", dashboard.score_again, name="score-again"),
    path(f"{ORGANIZE}teams/", teams.listing, name="organize-teams"),
    path(f"{ORGANIZE}acceptances/", teams.acceptances, name="organize-acceptances"),
    path(TEAM, teams.page, name="organize-team"),
    path(f"{TEAM}members/", teams.add_member, name="organize-member"),
    path(f"{TEAM}registrations/", teams.register, name="organize-register"),
    path(f"{TEAM}extensions/", teams.extend, name="extend"),
    path(f"{TEAM}extensions/<int:extension_id>/end/", teams.end_extension, name="end-extension"),
    path(f"{REGISTRATION}approve/", teams.approve, name="approve-registration"),
    path(f"{REGISTRATION}decline/", teams.decline, name="decline-registration"),
    path(f"{ORGANIZE}runs/", runs.listing, name="organize-runs"),
    path(f"{ORGANIZE}runs.zip", runs.as_zip, name="runs-zip"),
    path(f"{ORGANIZE}runs/enter/", runs.enter, name="enter-run"),
    path(f"{ORGANIZE}runs/folder/", replay.drop, name="enter-runs"),
    path(f"{TASK}folder/<str:key>/", replay.review, name="review-runs"),
    path(f"{ORGANIZE}runs/<int:run_id>/mark/", runs.mark, name="mark-run"),
    path(f"{ORGANIZE}announcements/", announcements.listing, name="announcements"),
    path(ANNOUNCEMENT, announcements.edit, name="edit-announcement"),
    path(f"{ANNOUNCEMENT}delete/", announcements.delete, name="delete-announcement"),
    path(f"{ORGANIZE}preview/", preview.start, name="preview"),
    path(f"{ORGANIZE}preview/end/", preview.end, name="end-preview"),
    path(f"{TASK}rescoring/", rescoring.page, name="rescoring"),
    path(f"{TASK}rescoring/progress/", rescoring.progress, name="rescoring-progress"),
    path(f"{TASK}rescoring/upgrade/", rescoring.upgrade, name="rescoring-upgrade"),
    path(f"{TASK}rescoring/<int:basis_id>/", rescoring.earlier, name="earlier-scores"),
    path(f"{TASK}rescoring/<int:basis_id>/accept/", rescoring.accept, name="rescoring-accept"),
    path(f"{TASK}rescoring/<int:basis_id>/discard/", rescoring.discard, name="rescoring-discard"),
    path(f"{TASK}external/", external_scores.page, name="external-scores"),
    path(f"{TASK}external/upload/", external_scores.upload, name="external-upload"),
    path(f"{TASK}external/token/", external_scores.add, name="external-token"),
    path(f"{TASK}external/items.csv", external_scores.item_scores, name="item-scores"),
    path(f"{SCRIPT}token/", external_scores.replace_token, name="script-token"),
    path(f"{SCRIPT}version/", external_scores.change_version, name="script-version"),
    path(f"{SCRIPT}remove/", external_scores.remove, name="remove-script"),
]

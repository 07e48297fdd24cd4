from django.urls import path

from portal.pages import task
from portal.pages.urls import RUN
from portal.participate import agreement, erasure, runs, team, tokens
from portal.teams.access import CAMPAIGN, TASK

TEAM = f"{CAMPAIGN}team/"

urlpatterns = [
    path("accounts/erase/", erasure.page, name="erase-account"),
    path("accounts/tokens/", tokens.page, name="tokens"),
    path("accounts/tokens/<int:token_id>/revoke/", tokens.revoke, name="token-revoke"),
    path(TEAM, team.page, name="team"),
    path(f"{TEAM}register/", team.register, name="team-register"),
    path(f"{TEAM}invitations/", team.invite, name="team-invite"),
    path(f"{TEAM}invitations/<int:invitation_id>/revoke/", team.revoke, name="invitation-revoke"),
    path(f"{TEAM}members/<int:user_id>/remove/", team.remove, name="team-remove"),
    path(f"{CAMPAIGN}join/<str:secret>/", team.join, name="team-join"),
    path(f"{CAMPAIGN}data-agreement/", agreement.page, name="data-agreement"),
    path(f"{TASK}check/", task.check, name="check"),
    path(f"{TASK}official/", runs.choose, name="choose-runs"),
    path(f"{RUN}describe/", runs.describe, name="run-describe"),
    path(f"{RUN}hide/", runs.hide, name="run-hide"),
    path(f"{RUN}withdraw/", runs.withdraw, name="run-withdraw"),
    path(f"{RUN}receipt/", runs.receipt, name="run-receipt"),
]

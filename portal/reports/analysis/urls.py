from django.urls import path

from portal.reports.analysis import agreement_pages as agreement
from portal.reports.analysis import correlation_pages as correlation
from portal.teams.access import TASK

FILE = "<slug:name>.<slug:extension>"

urlpatterns = [
    path(f"{TASK}agreement/", agreement.page, name="agreement"),
    path(f"{TASK}agreement/{FILE}", agreement.as_file, name="agreement-file"),
    path(f"{TASK}correlation/", correlation.overview, name="correlation"),
    path(f"{TASK}correlation/{FILE}", correlation.as_file, name="correlation-file"),
    path(f"{TASK}correlation/intervals/", correlation.intervals, name="correlation-intervals"),
    path(f"{TASK}correlation/plot/", correlation.measure, name="correlation-measure"),
    path(f"{TASK}correlation/runs/<int:run_id>/", correlation.run, name="correlation-run"),
]

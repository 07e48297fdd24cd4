from django.urls import path

from portal.pages import campaign, files, job, overview, results, run, site, task
from portal.teams.access import CAMPAIGN, TASK

RUN = f"{CAMPAIGN}runs/<int:run_id>/"

urlpatterns = [
    path("jobs/<uuid:ticket>/", job.poll, name="job"),
    path("", site.home, name="home"),
    path(CAMPAIGN, campaign.overview, name="campaign"),
    path(f"{CAMPAIGN}pages/<slug:slug>/", campaign.page, name="campaign-page"),
    path(f"{CAMPAIGN}data/<int:resource_id>/", files.resource, name="resource"),
    path(TASK, task.overview, name="task"),
    path(f"{TASK}upload/", task.upload, name="upload"),
    path(f"{TASK}sheet/", files.sheet, name="sheet"),
    path(f"{TASK}sample/", files.sample, name="sample"),
    path(f"{TASK}questions/", files.questions, name="questions"),
    path(f"{TASK}documents/", files.documents, name="documents"),
    path(f"{TASK}gold/", files.gold, name="gold"),
    path(f"{TASK}results/", results.page, name="results"),
    path(f"{TASK}results.csv", results.as_file, {"extension": "csv"}, name="results-csv"),
    path(f"{TASK}results.tex", results.as_latex, name="results-latex"),
    path(f"{TASK}results.<slug:extension>", results.as_file, name="results-file"),
    path(f"{TASK}tables/", overview.page, name="overview-tables"),
    path(f"{TASK}tables/<int:number>.<slug:extension>", overview.as_file, name="overview-table"),
    path(RUN, run.page, name="run"),
    path(f"{RUN}scores/", run.scores, name="run-scores"),
    path(f"{RUN}items/", run.items, name="run-items"),
    path(f"{RUN}files/", files.run, name="run-files"),
]

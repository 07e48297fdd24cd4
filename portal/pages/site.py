from django.contrib.auth.decorators import login_not_required
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse

from portal.campaigns.models import Campaign
from portal.runs.eligibility import participating_runs
from portal.runs.models import Run, Source


@login_not_required
def home(request: HttpRequest) -> HttpResponse:
    baseline_teams = Run.objects.filter(source=Source.BASELINE).values("team")
    campaigns = Campaign.objects.visible_to(request.user).annotate(
        team_count=Count("teams", distinct=True, filter=~Q(teams__in=baseline_teams)),
        run_count=Count("teams__runs", filter=Q(teams__runs__in=participating_runs())),
    )
    context = {"campaigns": campaigns.order_by("created", "pk")}
    return TemplateResponse(request, "pages/home.html", context)

from django.contrib.auth.decorators import login_not_required
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse

from portal.campaigns.models import Campaign


@login_not_required
def home(request: HttpRequest) -> HttpResponse:
    campaigns = Campaign.objects.annotate(
        team_count=Count("teams", distinct=True), run_count=Count("teams__runs")
    ).order_by("created", "pk")
    return TemplateResponse(request, "pages/home.html", {"campaigns": campaigns})

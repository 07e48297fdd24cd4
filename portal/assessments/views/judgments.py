"""A round's judgments: side by side, adjudicated, and as files."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext as _

from portal.assessments.exporting import judgment_lines
from portal.assessments.forms import AdjudicationForm, ImportForm
from portal.assessments.importing import import_file
from portal.assessments.models import Round
from portal.assessments.recording import adjudicate, withdraw_adjudication
from portal.assessments.review import Selection, review, select_units
from portal.assessments.views.access import round_action, round_page
from portal.downloads import download
from portal.forms import as_file
from portal.refusals import refusal_as_problems
from portal.teams.viewer import Viewer
from tasks.judging_files import KEY_COLUMNS, write_csv, write_xlsx

UNITS_A_PAGE = 20
WRITERS = {"csv": write_csv, "xlsx": write_xlsx}


@round_page
def units(request: HttpRequest, viewer: Viewer, round: Round) -> HttpResponse:
    selection = request.GET.get("show", Selection.DISPUTED)
    paginator = Paginator(select_units(round, selection), UNITS_A_PAGE)
    page = paginator.get_page(request.GET.get("page"))
    context = {
        "selections": Selection.choices,
        "selection": selection,
        "page": page,
        "questions": round.form.questions,
        "units": review(round, list(page)),
    }
    return TemplateResponse(request, "assessments/units.html", context)


@round_action
def settle(request: HttpRequest, viewer: Viewer, round: Round, unit_id: int) -> str:
    unit = get_object_or_404(round.units, pk=unit_id)
    form = AdjudicationForm(round, request.POST)
    if "withdraw" in request.POST:
        withdraw_adjudication(round, unit, viewer.person)
    elif form.is_valid():
        adjudicate(round, unit, form.grades, form.cleaned_data["comment"], viewer.person)
    else:
        messages.error(request, _("Choose a grade for every question."))
    return f"{round.url('round-units')}?{request.GET.urlencode()}#unit-{unit.pk}"


@round_page
def files(request: HttpRequest, viewer: Viewer, round: Round) -> HttpResponse:
    form = ImportForm(request.POST, request.FILES) if request.method == "POST" else ImportForm()
    with refusal_as_problems() as problems:
        if form.is_valid():
            file = as_file(form.cleaned_data["file"], form.cleaned_data["encoding"])
            done = import_file(round, file, viewer.person)
            wording = _("Imported. New: {added}. Changed: {changed}. Already here: {unchanged}.")
            messages.success(request, wording.format(**done._asdict()))
            return redirect(round)
    context = {"form": form, "problems": problems, "columns": [*KEY_COLUMNS, *round.form.names]}
    return TemplateResponse(request, "assessments/files.html", context)


@round_page
def export(request: HttpRequest, viewer: Viewer, round: Round, kind: str) -> FileResponse:
    task = round.task
    name = f"{task.campaign.slug}-{task.file_stem}-judgments-{round.pk}.{kind}"
    return download(name, WRITERS[kind](round.form, judgment_lines(round)))

"""The quickstart's question about the fields, and its offer of a script."""

import pytest

from portal.campaigns.models import Task
from tasks.reading.files import File, read_paths
from tests.portal.web.organizer.setup.helpers import drop, send
from tests.portal.web.responses import problem_codes
from tests.portal.world import as_upload
from tests.tasks.common import golds


def asked(client, files):
    response = client.get(drop(client, *files).url)
    assert response.url.endswith("/fields/")
    return response.url


def answer(client, url, roles, structure=0, **names):
    """Send the question's form, with the role of each named field."""
    form = client.get(url, {"structure": structure}).context["form"]
    chosen = {f"r{at}": roles.get(name, "") for at, name in enumerate(form.names)}
    return client.get(url, {"structure": structure, **chosen, **names})


def sheet_of(task):
    return next(file for file in task.sheet.as_sent() if file.name != "format.json").data.decode()


def test_the_question_shows_values_and_gives_nothing_away_by_default(organizer):
    page = organizer.get(asked(organizer, golds.BILLS))
    assert "A bill on the ferry" in page.text
    roles = {row["name"]: row["role"].value() for row in page.context["form"].rows()}
    assert {name: role for name, role in roles.items() if role} == {"ID": "id"}
    records = [structure.records for structure in page.context["structures"]]
    assert records == ["", "[].members[]", "[].entries(parties)"]


def test_stances_nested_in_bills_become_a_task(organizer):
    roles = {"ID": "id", "member": "id", "Bill": "input", "stance": "answer"}
    review = answer(organizer, asked(organizer, golds.BILLS), roles, structure=1).url
    assert organizer.get(review).context["check"]["is_perfect"]
    send(organizer, review, confirm="")
    lines = sheet_of(Task.objects.get(type="classification")).splitlines()
    assert lines[:2] == ["member,ID,Bill,stance", "A,bill-0,A bill on the ferry,"]


def test_the_columns_of_a_table_with_no_header_get_names(organizer):
    url, roles = asked(organizer, golds.COLA), {"column2": "answer", "column4": "input"}
    send(organizer, answer(organizer, url, roles, n1="acceptable").url, confirm="")
    task = Task.objects.get(type="classification")
    assert task.options["columns"] == "column1, acceptable, column3, text"
    assert sheet_of(task).startswith("id,text,acceptable\n1,")


@pytest.mark.parametrize(
    ("roles", "names"),
    [
        ({"column4": "input"}, {}),
        ({"column1": "part", "column2": "answer", "column3": "part"}, {}),
        ({"column2": "answer"}, {"n0": "Label", "n1": "label"}),
        ({"column2": "answer"}, {"n1": "a, b"}),
        ({"column2": "winner"}, {}),
    ],
)
def test_an_answer_that_cannot_be_used_is_asked_again(organizer, roles, names):
    page = answer(organizer, asked(organizer, golds.COLA), roles, **names)
    assert page.context["form"].errors


def test_qrels_have_two_readings_and_each_can_be_opened(organizer):
    page = organizer.get(asked(organizer, golds.QRELS))
    names = [name for name, *_ in page.context["readings"]]
    assert sorted(names) == ["classification", "ranking"]
    for name in names:
        send(organizer, f"{page.context['review']}?type={name}", confirm="")
    assert Task.objects.get(type="classification").options["id"] == "query, document"
    assert Task.objects.filter(type="ranking").exists()


def test_a_proposal_leads_to_the_question_with_its_own_roles(organizer):
    review = drop(organizer, *golds.DIMABSA).url
    link = f"{review}fields/?type=extraction"
    assert f'href="{link}"' in organizer.get(review).text
    roles = [row["role"].value() for row in organizer.get(link).context["form"].rows()]
    assert roles[:3] == ["id", "input", "answer"]


@pytest.mark.parametrize(
    ("files", "codes"),
    [
        (golds.CONLL_U, []),
        ([File("masks.npy", b"\x93NUMPY\0\1\2")], ["not-text"]),
        ([File("gold.json", b'[{"id": 1,, }]')], ["bad-json"]),
    ],
    ids=["conll-u", "binary", "damaged"],
)
def test_where_nothing_fits_a_script_is_offered_and_the_files_are_its_gold(
    world, organizer, files, codes
):
    url = drop(organizer, *files).url
    choice = organizer.get(url).context["choice"]
    assert (choice.nothing_fits, [problem.code for problem in choice.problems]) == (True, codes)
    send(organizer, url, confirm="")
    task = Task.objects.get(type="external")
    assert (task.basis.gold.files.as_sent(), task.sheet) == (files, None)
    assert world.client("teammate").get(task.url("gold")).status_code == 404


def test_answers_that_no_type_can_score_lead_to_a_script(organizer):
    rows = [{"id": n, "parse": {"root": [n]}} for n in (1, 2)]
    review = answer(organizer, asked(organizer, golds.as_lines(rows)), {"parse": "answer"}).url
    choice = organizer.get(review).context["choice"]
    assert (choice.name, choice.nothing_fits) == ("external", True)


def known_run_score(client, url, path, measure):
    (run,) = read_paths([path])
    page = send(client, url, **{"run-upload": as_upload(run)})
    assert problem_codes(page) == []
    return next(row[-1] for row in page.context["check"]["main_rows"] if row[1] == measure)


def test_squads_gold_needs_no_option(organizer, shared_data):
    folder = shared_data.parent / "cases/campaigns/squad"
    url = drop(organizer, *read_paths([folder / "dev-subset.json"])).url
    run = folder / "runs/BERT (ensemble) (Google AI Language).json"
    assert known_run_score(organizer, url, run, "f1") == "0.8843"  # the official script's
    send(organizer, url, confirm="")
    assert sheet_of(Task.objects.get(type="short-answers")).count('"answer": ""') == 177

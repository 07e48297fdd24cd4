"""The manual's commands are run, and its links and lists are held against the code."""

import argparse
import re
from contextlib import closing

import pytest

from portal import cli
from tasks.registry import task_type, type_names
from tests.manual import PAGES, Terminal, anchors_of, blocks_of, links_of, text_of
from tests.needs import ROOT

DEPLOYMENT = "docs/reference/deployment.md"
TYPES = "docs/types/README.md"
EXTERNAL_SCORES = "docs/reference/external-scores.md"
# A reader follows these in this order. Every other page stands alone.
ON_ONE_SITE = [
    "docs/organizers.md",
    "docs/reference/api.md",
    "docs/reference/releases.md",
    "docs/types/external.md",
    EXTERNAL_SCORES,
    "docs/reference/operations.md",
]
# The task for which the reader creates a scorer's token.
SCRIPTED_TASKS = {"docs/types/external.md": "words", EXTERNAL_SCORES: "translation"}
# Shell blocks by their page and how they start, with the reason or the test that stands in.
NOT_RUN = {
    ("README.md", "make demo"): "it installs; tests/site/test_wheel.py serves the demo",
    (DEPLOYMENT, "python3 -m venv"): "tests/site/test_wheel.py",
    (DEPLOYMENT, "export FORMALRUN_URL=https"): "tests/deploy/test_stack.py",
    (DEPLOYMENT, "cd deploy"): "it needs Docker; tests/deploy/test_stack.py",
    (DEPLOYMENT, "useradd"): "it changes the machine; tests/deploy/test_files.py",
    (DEPLOYMENT, "systemd-run"): "it needs a running systemd",
    ("docs/development.md", "python -m tests.files.fuzz"): "the tests hold shorter runs of both",
    (EXTERNAL_SCORES, "pip install"): "tests/portal/external/test_bertscore.py",
    (
        EXTERNAL_SCORES,
        "python3 -m venv",
    ): "it needs COMET's model; the page says that it is untried",
    ("docs/reference/models.md", "export"): "tests/portal/cli/test_assess_real_model.py",
    ("docs/reference/paper.md", "apt-get install"): "it changes the machine",
    ("docs/reference/writing-a-task-type.md", "pip install"): "tests/site/test_plug_in.py",
}
# Python blocks, by their page.
RUN_ELSEWHERE = {
    "docs/reference/python.md": "tests/test_offered_names.py",
    "docs/reference/writing-a-task-type.md": "tests/site/test_plug_in.py",
}
DATA = ("csv", "json", "toml", "xml")
BLOCKS = [block for page in PAGES for block in blocks_of(page)]
MANUAL = "\n".join(map(text_of, PAGES))


def listings_of(block):
    return [key for key in NOT_RUN if block.page == key[0] and block.text.startswith(key[1])]


def to_run(page):
    return [b for b in blocks_of(page) if b.language == "sh" and not listings_of(b)]


@pytest.fixture
def terminal(tmp_path):
    with closing(Terminal(tmp_path)) as opened:
        yield opened


@pytest.mark.parametrize("page", [p for p in PAGES if to_run(p) and p not in ON_ONE_SITE])
def test_a_pages_commands_print_what_it_shows(terminal, page):
    for block in to_run(page):
        terminal.follow(block)


def test_the_first_campaign_goes_from_the_start_command_to_a_restored_backup(terminal):
    for block in (block for page in ON_ONE_SITE for block in to_run(page)):
        if block.text.startswith("formalrun scorer"):
            token = terminal.scorer_token(SCRIPTED_TASKS[block.page])
            terminal.environment["FORMALRUN_SCORER_TOKEN"] = token
        terminal.follow(block)
    for name in ("paper/overview.tex", "new-site/site.sqlite3"):
        assert (terminal.folder / name).is_file()


def test_each_excuse_is_for_one_block_and_its_test_exists():
    listed = [key for block in BLOCKS for key in listings_of(block)]
    assert sorted(listed) == sorted(NOT_RUN)
    assert {block.page for block in BLOCKS if block.language == "python"} == set(RUN_ELSEWHERE)
    named = re.findall(r"tests/\S+\.py", " ".join([*NOT_RUN.values(), *RUN_ELSEWHERE.values()]))
    assert [path for path in named if not (ROOT / path).is_file()] == []


def test_no_block_escapes_by_its_language():
    assert [b for b in BLOCKS if b.language not in ("sh", "text", "python", *DATA)] == []


def test_the_data_that_is_shown_is_in_the_examples():
    paths = (path for kind in DATA for path in ROOT.glob(f"examples/**/*.{kind}*"))
    files = [path.read_text(encoding="utf-8") for path in paths]
    shown = (block for block in BLOCKS if block.language in DATA)
    assert [block for block in shown if not any(block.text in file for file in files)] == []


@pytest.mark.parametrize("page", PAGES)
def test_links_and_anchors_resolve(page):
    for path, anchor in links_of(page):
        assert path.exists()
        assert not anchor or anchor in anchors_of(path), f"{path} has no #{anchor}"


def test_the_readme_leads_to_every_page():
    """It may lead to a type's page through the list of types."""
    linked = {path for path, _ in links_of("README.md")}
    linked |= {path for path, _ in links_of(TYPES) if path.parent == (ROOT / TYPES).parent}
    assert [page for page in PAGES if page.startswith("docs/") and ROOT / page not in linked] == []


def commands_under(parser):
    groups = [a for a in parser._actions if isinstance(a, argparse._SubParsersAction)]
    if not groups:
        return [parser]
    return [leaf for each in groups[0].choices.values() for leaf in commands_under(each)]


def test_every_command_is_listed_with_exactly_its_flags():
    parser = argparse.ArgumentParser(prog="formalrun")
    commands = parser.add_subparsers()
    for module in (*cli.FOR_EVERYONE, *cli.FOR_ORGANIZERS, *cli.FOR_OPERATORS):
        module.add_commands(commands)
    page, listed = text_of("docs/reference/commands.md"), {}
    with_folder = page.index("also takes `--data-dir`")
    for row in re.finditer(r"^\| `(formalrun(?: [a-z][a-z-]*)+)(.*?)` \|", page, re.MULTILINE):
        listed[row[1]] = {"--help", *re.findall(r"--\w[\w-]*", row[2])}
        listed[row[1]] |= {"--data-dir"} if row.start() > with_folder else set()

    other_spellings = set(re.findall(r"`(--?\w[\w-]*)", text_of("docs/reference/api.md")))
    for command in commands_under(parser):
        shown = listed.pop(command.prog)
        flags = {flag for action in command._actions for flag in action.option_strings} - {"-h"}
        is_client = command.prog in ("formalrun submit", "formalrun team create")
        assert shown <= flags, command.prog
        assert flags <= shown | (other_spellings if is_client else set()), command.prog
    assert not listed


def test_every_variable_is_in_the_manual():
    source = "".join(path.read_text(encoding="utf-8") for path in ROOT.glob("portal/**/*.py"))
    variable = re.compile(r"FORMALRUN_\w*[A-Z]\b")
    assert set(variable.findall(source)) - set(variable.findall(MANUAL)) == set()


@pytest.mark.parametrize("name", type_names())
def test_each_type_has_a_page_with_its_options_and_baselines(name):
    listed = re.search(rf"^\| \[`{name}`\]\(([\w.-]+)#?(\w*)\)", text_of(TYPES), re.MULTILINE)
    assert listed, f"{TYPES} does not list {name}"
    page, kind = f"docs/types/{listed[1]}", task_type(name)
    text = text_of(page)
    if listed[2]:  # the page has several types: take the rules for all, and this type's section
        _, for_all, *sections = text.split("\n## ")
        text = for_all + next(each for each in sections if each.lower().startswith(listed[2]))
    if ROOT / TYPES in {path for path, _ in links_of(page)}:
        text += text_of(TYPES)
    words = [*(option.name for option in kind.declared_options), *kind().baselines()]
    assert [word for word in words if f"`{word}`" not in text] == []


def test_every_benchmark_has_its_figures():
    names = {path.stem for path in ROOT.glob("benchmarks/[a-z]*")}
    assert (
        names - set(re.findall(r"-m benchmarks\.(\w+)", text_of("docs/reference/figures.md")))
        == set()
    )

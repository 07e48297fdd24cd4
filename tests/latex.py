"""Compiles a kit with XeLaTeX, and fails on anything that a reader would see as a fault."""

import re
import shutil
import subprocess
from dataclasses import dataclass
from functools import cached_property
from html import unescape
from pathlib import Path

from tests.needs import lacking

MARGIN = 22 / 25.4 * 72
SLACK = 2  # points; a word's box is a little larger than its ink
_FAULTS = re.compile(r"^(?:!|Missing character|Overfull|.*Float too large).*(?:\n.*){0,3}", re.M)
_PAGE = re.compile(r'<page width="([\d.]+)" height="([\d.]+)">(.*?)</page>', re.S)
_WORD = re.compile(r'<word xMin="(.+?)" yMin="(.+?)" xMax="(.+?)" yMax="(.+?)">(.*?)</word>')


@dataclass(frozen=True)
class Printed:
    path: Path
    pages: list[str]

    @cached_property
    def _characters(self):
        return "".join("".join(self.pages).replace("’", "'").split())

    def count(self, text):
        """Line breaks and spaces aside."""
        return self._characters.count("".join(text.split()))

    def smallest_numbers(self):
        """The size in points of the smallest score. A digit is 0.514 em wide, and a point 0.285."""
        return min(
            (float(right) - float(left)) / (0.514 * (len(word) - 1) + 0.285)
            for left, _, right, _, word in _WORD.findall(pdf_text(self.path, "-bbox"))
            if re.fullmatch(r"\d+\.\d{2,}", word)
        )


def needs_latex():
    if not (shutil.which("xelatex") and shutil.which("pdftotext")):
        lacking("XeLaTeX and pdftotext")


def run_latex(files, folder):
    """XeLaTeX's exit status and log. As on Overleaf, an error alone does not end the run."""
    needs_latex()
    for file in files:
        (folder / file.name).parent.mkdir(parents=True, exist_ok=True)
        (folder / file.name).write_bytes(file.data)
    command = ["xelatex", "-interaction=nonstopmode", "-no-shell-escape", "overview.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, timeout=300)
    return done.returncode, (folder / "overview.log").read_text(errors="replace")


def compile_kit(files, folder):
    status, log = run_latex(files, folder)
    assert not (faults := _FAULTS.findall(log)), "\n\n".join(faults[:5])
    assert status == 0, log[-2000:]
    path = folder / "overview.pdf"
    assert not (outside := words_in_margins(path)), outside[:10]
    return Printed(path, pdf_text(path, "-raw").split("\f")[:-1])


def pdf_text(path, *options):
    command = ["pdftotext", *options, path, "-"]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout


def words_in_margins(path):
    pages = _PAGE.findall(pdf_text(path, "-bbox"))
    assert pages
    found = []
    for number, (width, height, words) in enumerate(pages, start=1):
        for *box, word in _WORD.findall(words):
            left, top, right, bottom = map(float, box)
            is_page_number = word == str(number) and top > float(height) - MARGIN
            across = min(left, float(width) - right)
            down = min(top, float(height) - bottom) + (bottom - top) / 2
            if min(across, down) < MARGIN - SLACK and not is_page_number:
                found.append((number, unescape(word)))
    return found

"""Chromium, driven by Playwright."""

import os
import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


def find_chromium():
    # The headless shell is the same engine without the browser's own windows, and far quicker.
    chosen = os.environ.get("FORMALRUN_CHROMIUM", "chromium-headless-shell")
    names = [chosen, "chromium", "chromium-browser", "google-chrome"]
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=QUIET)
        yield browser
        browser.close()


def sign_in(page, site, name, password=None):
    page.goto(f"{site.url}/accounts/login/")
    page.fill("[name=login]", name)
    page.fill("[name=password]", password or site.demo_password)
    page.press("[name=password]", "Enter")
    page.wait_for_url(f"{site.url}/")

"""A real browser, with no network."""

import os
import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright


@contextmanager
def open_page(path, width=1060, **options):
    """The file, loaded in the `chromium` on PATH. `page.trouble` lists its errors and what it asked for."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"),
            chromium_sandbox=os.geteuid() != 0,
            args=["--host-resolver-rules=MAP * ~NOTFOUND"],
        )
        page = browser.new_page(viewport={"width": width, "height": 700}, offline=True, **options)
        page.trouble = []
        page.on("console", lambda message: page.trouble.append(message.text))
        page.on("request", lambda request: request.url == path.as_uri() or page.trouble.append(request.url))
        page.goto(path.as_uri())
        try:
            yield page
        finally:
            browser.close()

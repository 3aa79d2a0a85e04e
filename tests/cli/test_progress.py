import io
import sys

import pytest

from learning.cli.output import progress_bar


@pytest.mark.parametrize("is_terminal", [True, False])
def test_only_a_terminal_shows_progress(monkeypatch, is_terminal):
    stderr = io.StringIO()
    stderr.isatty = lambda: is_terminal
    monkeypatch.setattr(sys, "stderr", stderr)
    with progress_bar("Reading") as progress:
        for done, total in [(0, 0), (1, 4), (2, 4), (4, 4)]:
            progress(done, total)
    shown = stderr.getvalue()
    if is_terminal:
        assert all(part in shown for part in ("Reading", " 25%", " 50%", "100%"))
    else:
        assert shown == ""

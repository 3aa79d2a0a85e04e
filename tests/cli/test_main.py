import re

from tests.support.plugin import REPO


def test_help_fits_one_screen_and_starts_with_setup(afterword):
    out = afterword("--help").out
    assert re.findall(r"^  (\w+)  ", out, re.MULTILINE)[:2] == ["setup", "scan"]
    assert len(out.splitlines()) <= 24
    assert "--help-all" in out


def test_help_gives_every_command_a_whole_sentence(afterword):
    out = afterword("--help-all").out.partition("Commands:")[2]
    names = {path.stem for path in (REPO / "learning/cli/commands").glob("[!_.]*")}
    names.remove("recheck")  # only hooks run it
    assert sorted(re.findall(r"^  (\w+)  ", out, re.MULTILINE)) == sorted(names)
    assert "..." not in out

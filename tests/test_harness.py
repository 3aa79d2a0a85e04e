"""The stand-ins that the other tests lean on."""

import pytest

from tests.support.client import Session
from tests.support.fake_api import bash, say, then
from tests.support.plugin import commands_in


def test_a_reply_can_be_made_from_the_latest_tool_result(host):
    with Session(host) as session:
        result = session.turn("go", bash("echo plan-$((6 * 7))"), then(lambda out: say(f"Saw {out}.")))
    assert result["result"] == "Saw plan-42."


def test_a_script_that_raises_fails_the_test(host):
    with pytest.raises(AssertionError, match="ValueError"):
        host.ask("go", bash("echo text"), then(lambda out: say(str(int(out)))))


def test_an_update_moves_the_installed_plugin(host):
    first, second = host.install(), host.update("99.0.0")
    assert first != second
    assert host.config in second.parents
    assert (second / "bin" / "afterword").exists()


def test_commands_are_found_in_spans_and_fences():
    page = "Run `afterword a\n  B`, not `ls`.\n\n```sh\nafterword c \\\n  --d\nls\n```\nafterword is prose.\n"
    assert commands_in(page) == ["afterword a B", "afterword c --d"]

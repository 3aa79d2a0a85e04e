"""Each way to install runs the main job in the real client, with nothing of this checkout on its path."""

import json
import re
import sys
import zipfile

import pytest

from learning import __version__
from tests.support.client import Session, deny
from tests.support.fake_api import bash, call, say, then, write
from tests.support.machine import run
from tests.support.needs import need_programs
from tests.support.plugin import publish, skill_command

DRAFT = """candidates:
  - {category: lesson, title: Use pnpm in this repo, rationale: npm has no lockfile here., confidence: high,
     what: Ran npm test., why: Assumed npm., avoid: Use pnpm., detect: A command that starts with npm.}
  - {category: project-doc, title: Run tests with pnpm test, rationale: npm test fails., confidence: high}
"""
SANDBOX = {"enabled": True, "failIfUnavailable": True}


@pytest.fixture
def stranger(host, machine):
    """A user who has Python and a package index, and none of our libraries."""
    machine.add_python()
    del host.env["AFTERWORD_PYTHON"]
    host.env.update({name: value for name, value in machine.env.items() if name.startswith("PIP_")})
    host.env["PATH"] = f"{machine.bin}:{host.env['PATH']}"
    return host


def plan_in(output):
    return re.search(r"apply (\w+)", output)[1]


def outside_sandbox(command):
    return call("Bash", {"command": command, "dangerouslyDisableSandbox": True})


def main_job(host):
    """A correction is saved with no permission prompt, known to the next conversation, and undone."""
    draft = host.home / ".afterword" / "drafts" / "draft.yaml"
    with Session(host, decide=deny) as session:
        session.turn("no, this project uses pnpm", say("Understood."))
        assert list(host.config.glob("projects/*/.aprende-signals.md"))
        listing = session.turn(
            "save what we learned",
            call("Skill", {"skill": "afterword:aprende"}),
            bash(skill_command("aprende", "digest")),
            write(draft, DRAFT),
            bash(skill_command("aprende", "propose", DRAFT=draft)),
            then(say),
        )["result"]
        session.turn("1,2", bash(skill_command("aprende", "apply", PLAN=plan_in(listing))), then(say))
    assert session.prompts == []
    assert "pnpm test" in (host.project / "CLAUDE.md").read_text(), host.api.results

    with Session(host) as session:
        session.turn("hello", say("Hello."))
        assert "Use pnpm in this repo" in json.dumps(host.api.turns[-1])
        session.turn("take that back", bash("afterword undo"), then(say))
    assert len(session.prompts) == 1
    assert not (host.project / "CLAUDE.md").exists(), host.api.results


def pip(machine, *arguments):
    done = machine.run(sys.executable, "-m", "pip", *arguments)
    assert done.code == 0, done.err


def pip_install(machine, home, requirement):
    """Install into a new venv, and return its command."""
    machine.run(sys.executable, "-m", "venv", "--without-pip", home / "venv")
    pip(machine, "--python", home / "venv/bin/python", "install", "--no-compile", requirement)
    return home / "venv/bin/afterword"


def test_the_plugin_from_a_git_url(stranger):
    stranger.install()
    with Session(stranger) as session:
        listing = session.turn("/afterword-setup", bash(skill_command("afterword-setup", "setup")), then(say))
        apply = skill_command("afterword-setup", "setup --apply", PLAN=plan_in(listing["result"]))
        assert "Register" not in listing["result"]
        session.turn("1", bash(apply), then(say))
    assert len(session.prompts) == 2  # setup is never pre-approved
    main_job(stranger)


def test_a_first_run_with_the_sandbox_on(stranger):
    need_programs("bwrap", "socat")
    stranger.install()
    stranger.configure(sandbox=SANDBOX)
    setup = skill_command("afterword-setup", "setup")
    with Session(stranger) as session:
        listing = session.turn("/afterword-setup", bash(setup), outside_sandbox(setup), then(say))["result"]
        assert re.search(r"sandbox.*outside the sandbox.*bin/afterword'? setup", stranger.api.results[0])
        apply = skill_command("afterword-setup", "setup --apply", PLAN=plan_in(listing))
        session.turn("1, 2", bash(apply), outside_sandbox(apply), then(say))
        assert "sandbox" in stranger.api.results[-2]
    main_job(stranger)


def test_the_wheel(stranger, machine, home, tmp_path):
    pip(machine, "wheel", "--no-deps", "--wheel-dir", tmp_path, publish(tmp_path / "source"))
    (wheel,) = tmp_path.glob("afterword-*.whl")
    assert {name.split("/")[0] for name in zipfile.ZipFile(wheel).namelist()} == {
        "learning",
        f"afterword-{__version__}.dist-info",
    }
    command = pip_install(machine, home, wheel)
    assert "sample" in machine.run(command, "scan").out
    assert machine.run(command, "setup", "--select", "all").code == 0
    main_job(stranger)
    assert not (home / ".afterword" / "envs").exists()  # the plugin uses the wheel's own libraries
    doctor = machine.run(command, "doctor", "--json").json
    assert {check["status"] for check in doctor["checks"]} == {"ok"}, doctor

    (home / ".afterword/plugin/.claude-plugin/plugin.json").write_text('{"version": "0.0.1"}')
    assert "Update afterword" in machine.run(command, "setup", "--select", "all").out
    assert machine.run(command, "setup").out == "Everything is set up.\n"


def test_pip_install_from_a_git_url(stranger, machine, home, tmp_path):
    command = pip_install(machine, home, f"git+{publish(tmp_path / 'source').as_uri()}")
    assert machine.run(command, "setup", "--select", "1,2").code == 0
    main_job(stranger)


def test_a_hasty_model_cannot_choose_for_the_user(host):
    host.install()
    before = (host.config / "settings.json").read_bytes()
    with Session(host) as session:
        session.turn(
            "/afterword-setup",
            bash("afterword setup --select all"),
            then(lambda listing: bash(f"afterword setup --apply {plan_in(listing)} --select all")),
            then(say),
        )
    assert "Nothing was written" in host.api.results[-1]
    assert (host.config / "settings.json").read_bytes() == before


def test_data_and_the_command_outlive_an_update_and_a_reinstall(host, home):
    old = host.install()
    terminal = {**host.env, "PATH": f"{home}/.local/bin:{host.env['PATH']}"}
    run(old / "bin" / "afterword", "setup", "--select", "all", env=terminal)

    new = host.update("99.0.0")
    host.ask("hello")
    old.rename(home / "deleted")
    assert "Setup" in run("afterword", "log", env=terminal).out
    assert (home / ".afterword" / "plugin-root").read_text() == f"{new}\n"

    host.plugin("uninstall", "afterword@afterword")
    host.plugin("install", "afterword@afterword")
    host.ask("hello")
    assert "Setup" in run("afterword", "log", env=terminal).out

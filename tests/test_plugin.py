"""The plugin as it ships: its manifests, what it costs, and that its pages name only what exists."""

import json
import os
import re

import click
import pytest
import yaml

from learning import __version__
from learning.cli.main import cli
from scripts import reference
from tests.support.plugin import REPO, commands_in, publish

SKILLS = sorted(REPO.glob("skills/*/SKILL.md"))
AGENTS = sorted(REPO.glob("agents/*.md"))
PAGES = sorted({*REPO.glob("skills/**/*.md"), *AGENTS, *REPO.glob("docs/**/*.md"), REPO / "README.md"})


def each(paths):
    return pytest.mark.parametrize("page", paths, ids=lambda path: path.relative_to(REPO).as_posix())


def frontmatter(page):
    return yaml.safe_load(page.read_text(encoding="utf-8").split("---\n")[1])


def unknown_words(line):
    """The subcommands and flags of a command line that the command does not have."""
    line = re.sub(r"'[^']*'|\"[^\"]*\"", "TEXT", line)
    words = re.split(r" (?:[|>#;]|&&) ", line)[0].split()[1:]
    context = click.Context(cli, help_option_names=["-h", "--help"])
    command = cli
    while isinstance(command, click.Group) and words and re.fullmatch(r"[a-z][a-z-]*", words[0]):
        name = words.pop(0)
        if not (command := command.get_command(context, name)):
            return [name]
    return [flag for flag in flags_in(" ".join(words)) if flag not in flags_of(command, context)]


def flags_in(text):
    return re.findall(r"(?<![\w=-])--?[a-z][a-z-]*", text)


def flags_of(command, context):
    return {flag for option in command.get_params(context) for flag in option.opts + option.secondary_opts}


def test_the_manifests_agree():
    manifest = (REPO / "plugin.json").read_bytes()
    assert manifest == (REPO / ".claude-plugin" / "plugin.json").read_bytes()
    assert json.loads(manifest)["version"] == __version__


@pytest.mark.parametrize("launcher", ["bin/afterword", "hooks/launch", "scripts/test", "scripts/bench"])
def test_the_launchers_can_be_run(launcher):
    assert os.access(REPO / launcher, os.X_OK)


@pytest.mark.parametrize("manifest", ["plugin.json", "marketplace.json"])
def test_the_client_finds_nothing_wrong(host, manifest):
    root = publish(host.home / "source")
    host.plugin("validate", "--strict", str(root / ".claude-plugin" / manifest))


def test_a_conversation_pays_under_450_tokens_by_the_clients_estimate(host):
    host.install()
    details = host.plugin("details", "afterword")
    assert f"Skills ({len(SKILLS)})" in details
    assert f"Agents ({len(AGENTS)})" in details
    number, thousands = re.search(r"Always-on: +~([\d.,]+)(k?) tok", details).groups()
    assert float(number.replace(",", "")) * (1000 if thousands else 1) < 450, details


@each(SKILLS)
def test_a_skill_is_short_and_answers_to_its_bare_name(page):
    assert page.read_text(encoding="utf-8").count("\n") <= 150
    assert frontmatter(page)["name"] == page.parent.name


@each(SKILLS + AGENTS)
def test_a_description_is_short(page):
    assert 0 < len(frontmatter(page)["description"]) <= 300


@each(SKILLS)
def test_a_skill_approves_only_named_subcommands(page):
    granted = str(frontmatter(page).get("allowed-tools", ""))
    commands = re.findall(r"Bash\((.*?)\)", granted)
    assert sorted(re.findall(r"PowerShell\((.*?)\)", granted)) == sorted(commands)
    for command in commands:
        assert re.match(r"afterword [a-z]", command)
        assert unknown_words(command) == []


@each(PAGES)
def test_a_page_names_only_commands_and_flags_that_exist(page):
    commands = commands_in(page.read_text(encoding="utf-8"))
    assert {command: unknown for command in commands if (unknown := unknown_words(command))} == {}


@each(PAGES)
def test_a_flag_named_on_its_own_belongs_to_a_command_or_a_skill(page):
    known = {"--help"}
    for context in reference.walk(cli, "afterword"):
        known |= flags_of(context.command, context)
    for skill in SKILLS:
        known |= set(flags_in(str(frontmatter(skill).get("argument-hint", ""))))
    text = page.read_text(encoding="utf-8")
    elsewhere = set(
        flags_in(" ".join(re.findall(r"(?:`|^)(?!afterword )[a-z.][^`\n]* -[^`\n]*", text, re.M)))
    )
    assert set(re.findall(r"`(--[a-z][a-z-]*)[^`]*`", text)) - known - elsewhere == set()


@pytest.mark.parametrize(
    ("line", "unknown"),
    [
        ("afterword doctor --json | jq -r .ok", []),
        ("afterword apply PLAN --select 'a --b'", []),
        ("afterword dcotor", ["dcotor"]),
        ("afterword doctor [--fix]", ["--fix"]),
        ("afterword prose snap FILE", ["snap"]),
    ],
)
def test_the_check_of_commands_can_fail(line, unknown):
    assert unknown_words(line) == unknown


def test_the_command_reference_is_current():
    message = "run .dev/venv/bin/python -m scripts.reference"
    assert reference.PAGE.read_text(encoding="utf-8") == reference.render(), message

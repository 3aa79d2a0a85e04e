"""The other names under which a check runs.

A launcher is known by its grammar and not by its name: a verb such as `run` or `exec`, or `--`, and then the
command. So `uv run pytest`, `docker compose exec app pytest` and a launcher that we never heard of all count,
while `pip install pytest` does not.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import lru_cache

from learning.base.store import read_json
from learning.shell.programs import READERS, behind, commands
from learning.shell.steps import Step
from learning.shell.syntax import is_assignment, program_name

_VERBS = frozenset(("run", "exec", "x", "dlx", "--"))
_NEED_NO_VERB = frozenset(("npx", "bunx", "pnpx", "uvx", "xvfb-run", "dotenv"))
_PACKAGE_MANAGERS = frozenset(("npm", "pnpm", "yarn", "bun"))
# After the verb, these name a container or a folder before the command.
_NAME_A_PLACE = frozenset(("docker", "docker-compose", "podman", "podman-compose", "nerdctl", "direnv"))
_OWN_VERB = {"python": "-m", "py": "-m", "nix": "-c"}
# To these, a word is something to print, search for or handle, whatever it says.
_TAKE_TEXT = READERS | {"echo", "printf", "grep", "rg", "git", "gh", "ls", "find", "rm", "man", "which"}
_INSTALLS = frozenset(("install", "add", "remove", "uninstall", "i"))
# What follows any other option may be its value, or may be the command.
_WITH_VALUE = frozenset(("--with", "--from", "--package", "-p", "--group", "--extra", "--name", "-n", "-e"))
_WITHOUT_VALUE = frozenset(("--", "-T", "-i", "-t", "-it", "--rm", "-y"))
_MAVEN_AFTER_TEST = frozenset(("package", "verify", "install", "deploy"))
_WRAPPER_SCRIPTS = {"mvnw": "mvn", "gradlew": "gradle", "python3": "python", "py.test": "pytest"}
_MAX_NAMES = 40
_MAX_WORDS = 60  # a launcher's own arguments end long before


@lru_cache(maxsize=64)  # every guard asks about the same few steps
def other_names(step: Step) -> list[list[str]]:
    """The step's command, and each that it amounts to or goes on to run."""
    found = [step.words]
    for command in found:
        for other in (*_launched(command), *_package_script(command, step.folder), _plain(command)):
            if other and other not in found and len(found) < _MAX_NAMES:
                found.append(other)
    return found


def usual_name(word: str) -> str:
    """The program, whichever copy is meant: `./mvnw` is `mvn`, and `vitest@3` is `vitest`."""
    name = program_name(word).partition("@")[0]
    return _WRAPPER_SCRIPTS.get(name, name)


def without_workspace(words: list[str]) -> list[str]:
    """`yarn workspace api test` as `yarn test`. Other package managers choose a workspace with an option."""
    if words[1:2] == ["workspace"] and len(words) > 3:
        return [words[0], *words[3:]]
    if words[1:2] == ["workspaces"] and "run" in words:
        return [words[0], *words[words.index("run") :]]
    return words


def _launched(words: list[str]) -> Iterator[list[str]]:
    program = program_name(words[0])
    yield from behind(words)
    if program in _TAKE_TEXT:
        return
    if program in _PACKAGE_MANAGERS:
        # What a script is given after `--` is no command.
        words = [word for word in without_workspace(words) if word != "--"]
    if program in _NEED_NO_VERB or program in _PACKAGE_MANAGERS - {"npm"}:
        yield from _commands_in(words[1:], after_a_place=False)
    own_verb = _OWN_VERB.get(program.rstrip("0123456789."))
    names_a_place = program in _NAME_A_PLACE
    if names_a_place and {"-d", "--detach"} & set(words):
        return  # it returns before the command has ended
    for at, word in enumerate(words[:_MAX_WORDS]):
        if word in _INSTALLS:
            break
        if word in _VERBS or word == own_verb:
            yield from _commands_in(words[at + 1 :], after_a_place=names_a_place)
            if "--" not in words[at + 1 :]:
                break


def _commands_in(arguments: list[str], *, after_a_place: bool) -> Iterator[list[str]]:
    """The arguments from each word at which the command could start, after the launcher's own."""
    operands = []  # where they are
    certain = 0  # how many of them cannot be an option's value
    for at, (before, word) in enumerate(zip(["", *arguments], arguments[:_MAX_WORDS])):
        if word.startswith("-") or is_assignment(word) or before in _WITH_VALUE:
            continue
        operands.append(at)
        if not before.startswith("-") or "=" in before or before in _WITHOUT_VALUE:
            certain += 1
        if certain == (2 if after_a_place else 1):
            break
    for at in operands[1:] if after_a_place else operands:
        yield arguments[at:]


def _package_script(words: list[str], folder: str) -> list[list[str]]:
    """The commands of the script in `package.json` that `npm test` or `pnpm run lint` runs."""
    if not folder or program_name(words[0]) not in _PACKAGE_MANAGERS or words[:2] == ["bun", "test"]:
        return []
    arguments = words[2:] if words[1:2] == ["run"] else words[1:]
    try:
        script = read_json(os.path.join(folder, "package.json"), {})["scripts"][arguments[0]]
    except (LookupError, TypeError, OSError):
        return []
    return [command.words for command in commands(str(script)) if command.words]


def _plain(words: list[str]) -> list[str]:
    """The command without what only picks a copy of the program, or a part of the project."""
    program = usual_name(words[0])
    arguments = words[1:]
    if program == "gradle":
        arguments = [word.rpartition(":")[2] for word in arguments]
    elif program == "mvn" and _MAVEN_AFTER_TEST.intersection(arguments) and "test" not in arguments:
        arguments.append("test")
    return [program, *arguments]

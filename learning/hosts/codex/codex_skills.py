"""The files that let a user save and manage lessons from inside Codex.

Each skill is a stub that has the command print the real page, so an update leaves none of them behind.
"""

from __future__ import annotations

import json
import re
import shlex
from pathlib import Path

from learning.base.encoding import text_or_nothing
from learning.base.home import home_path
from learning.hosts import plugin_copies
from learning.hosts.codex.rollout_files import codex_home
from learning.hosts.layout import config_path

SKILLS = ("aprende", "lessons")
COMMAND = "codex-afterword"
_MARK = "Written by `afterword setup`"
_STUB = """\
---
# {mark}.
name: {name}
description: {description}
---

Run `{command} skill {name}`, and follow the page that it prints.

Wherever a page or a command's output says to run `afterword`, run `{command}` instead.
Only that may write outside the sandbox, and only if it is run by itself: no pipe, `cd` or redirection.
Tell the user to type `$aprende` where a page says `/aprende`.
"""
_GRANTED = re.compile(r"Bash\(afterword ([a-z][a-z ]*?)(?: \*)?\)")


def skill_files() -> dict[Path, str]:
    """Each file, and its text."""
    # Through `sh`, since Codex matches no rule to a command whose first word needs quotes.
    words = ["sh", home_path(COMMAND)]
    files = {Path(home_path(COMMAND)): script_from("codex-command.sh")}
    subcommands = {"skill"}
    for name in SKILLS:
        fields = plugin_copies.skill_fields(name)
        subcommands.update(_GRANTED.findall(fields["allowed-tools"]))
        description = json.dumps(fields["description"], ensure_ascii=False)
        stub = _STUB.format(mark=_MARK, name=name, description=description, command=shlex.join(words))
        # Not ~/.agents/skills, where other agents would take these for their own.
        files[Path(codex_home("skills", name, "SKILL.md"))] = stub
    rules = [f"# {_MARK}. These write only afterword's own files, or what the user has said yes to.\n"]
    for subcommand in sorted(subcommands):
        pattern = json.dumps([*words, *subcommand.split()], ensure_ascii=False)
        rules.append(f'prefix_rule(pattern={pattern}, decision="allow")\n')
    files[rules_path()] = "".join(rules)
    return files


def rules_path() -> Path:
    return Path(codex_home("rules", "afterword.rules"))


def is_ours(path: Path) -> bool:
    return _MARK in text_or_nothing(path)


def script_from(template: str) -> str:
    """A script for Codex to run. It names both folders, as Codex may lack the variables that move them."""
    folders = {"AFTERWORD_HOME": home_path(), "CLAUDE_CONFIG_DIR": config_path()}
    settings = " ".join(f"{name}={shlex.quote(folder)}" for name, folder in folders.items())
    return Path(__file__).with_name(template).read_text(encoding="utf-8").replace("{settings}", settings)

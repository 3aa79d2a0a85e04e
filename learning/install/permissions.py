"""The permission rules that let the skills run without prompts, read from the skills themselves."""

from __future__ import annotations

import re
from pathlib import Path, PurePath

import yaml

from learning.base.home import home_path
from learning.install.copies import plugin_files

_USUAL_HOME = "~/.afterword"
_OURS = re.compile(r"Bash\(afterword [a-z][^()]*\)|(?:Read|Edit)\(~/\.afterword/[a-z][^()]*\)")
_FOLDERS = (f"Edit({_USUAL_HOME}/drafts/**)", f"Read({_USUAL_HOME}/bundles/**)")


def allow_rules() -> list[str]:
    """A skill's own grant lasts one turn, and these last. Only what names our command or folders is taken."""
    rules = set(_FOLDERS)
    for page in plugin_files().glob("skills/*/SKILL.md"):
        fields = yaml.safe_load(page.read_text(encoding="utf-8").split("---\n")[1])
        rules.update(_OURS.findall(str(fields.get("allowed-tools", ""))))
        if not fields.get("disable-model-invocation"):
            rules.add(f"Skill(afterword:{fields['name']})")
    rules -= {rule.replace(" *)", ")") for rule in rules if rule.endswith(" *)")}  # `x *` covers a bare `x`
    return sorted(rule.replace(_USUAL_HOME, rule_path(Path(home_path()), Path.home())) for rule in rules)


def rule_path(folder: PurePath, user_home: PurePath) -> str:
    """A folder as a rule spells it: `~/x`, or `//x` from the root. On Windows, `C:\\x` is `//c/x`."""
    if folder.is_relative_to(user_home):
        spelled = f"~/{folder.relative_to(user_home).as_posix()}"
    else:
        spelled = "/" + re.sub(r"^(\w):", lambda drive: f"/{drive[1].lower()}", folder.as_posix())
    return re.sub(r"[*?\[\]]", r"\\\g<0>", spelled)

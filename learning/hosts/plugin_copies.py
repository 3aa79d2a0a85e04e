"""The copies of the plugin on this machine: the one that is running, and the one that the client loads."""

from __future__ import annotations

import shutil
import sys
import tempfile
from pathlib import Path

import yaml

from learning.base.home import ensure_home, home_path
from learning.base.libraries import remember_root, remembered_root
from learning.base.store import read_json
from learning.hosts.layout import config_path
from learning.hosts.loose_json import Json, objects, string, table

PACKAGE = Path(__file__).resolve().parents[1]
_CARRIED = PACKAGE / "_plugin"  # only in a wheel


def is_wheel() -> bool:
    return _CARRIED.is_dir()


def plugin_files() -> Path:
    """The folder that holds this version's skills, hooks and manifests."""
    return _CARRIED if is_wheel() else PACKAGE.parent


def skill_names() -> list[str]:
    return sorted(page.parent.name for page in plugin_files().glob("skills/*/SKILL.md"))


def skill_fields(name: str) -> Json:
    """A skill's frontmatter."""
    return dict(yaml.safe_load(_skill_parts(name)[1]))


def skill_page(name: str, drafts: Path) -> str:
    """A skill's instructions, with what Claude Code would fill in, for a host that does not."""
    page = _skill_parts(name)[2].replace("${CLAUDE_PLUGIN_ROOT}", plugin_files().as_posix())
    page = page.replace("$ARGUMENTS", "what the user wrote with the skill's name.")
    return page.replace("~/.afterword/drafts", drafts.as_posix()).strip()


def _skill_parts(name: str) -> list[str]:
    return (plugin_files() / "skills" / name / "SKILL.md").read_text(encoding="utf-8").split("---\n", 2)


def own_root() -> Path:
    """Where the client can load this version from. For a wheel, that is once `use_this_copy` has run."""
    return Path(home_path("plugin")) if is_wheel() else PACKAGE.parent


def client_root() -> Path | None:
    """The copy that the client last ran, or failing that the one that it installed."""
    roots = [remembered_root()]
    installed = read_json(config_path("plugins", "installed_plugins.json"), {})
    for name, installs in table(installed, "plugins").items():
        if name.startswith("afterword@"):
            roots += [string(install.get("installPath")) for install in objects(installs)]
    for root in filter(None, roots):
        if Path(root, "hooks").is_dir():
            return Path(root).resolve()
    return None


def version_of(root: Path) -> str:
    return _stated(root, "version")


def is_afterword(root: Path) -> bool:
    """Whether this is a clone of afterword: people run setup there, but it is no project of theirs."""
    return _stated(root, "name") == "afterword"


def _stated(root: Path, key: str) -> str:
    return str(read_json(root / ".claude-plugin" / "plugin.json", {}).get(key, ""))


def use_this_copy() -> None:
    """Have the command on PATH, and the hooks that setup writes, run this version."""
    if is_wheel():
        _unpack()
    remember_root(str(own_root()))


def use_the_clients_copy() -> None:
    """Have them run the copy that the client loads, or this one if it loads none."""
    if root := client_root():
        remember_root(str(root))
    else:
        use_this_copy()


def _unpack() -> None:
    """Lay the wheel's plugin out in our home as the client expects it, with the package beside its hooks."""
    skipped = shutil.ignore_patterns("__pycache__", _CARRIED.name)
    with tempfile.TemporaryDirectory(dir=ensure_home()) as work:
        new = Path(work, "new")
        shutil.copytree(_CARRIED, new, ignore=skipped)
        shutil.copytree(PACKAGE, new / PACKAGE.name, ignore=skipped)
        (new / "interpreter").write_bytes(Path(sys.executable).as_posix().encode() + b"\n")
        for launcher in ("bin/afterword", "hooks/launch"):  # not every installer keeps a wheel's modes
            (new / launcher).chmod(0o755)
        if own_root().exists():
            own_root().rename(Path(work, "old"))
        new.rename(own_root())

"""`afterword instructions` reads what the agents load."""

import json
import re

from learning.documents.written_rules import files_that_apply
from learning.hosts.project import Project
from tests.support import fake_api
from tests.support.lessons import DOC, draft

IMPORTS = (
    "@.cursorrules and @README @package.json **@bold.md** @part.md#top @a\\ b.md @last.txt\n"
    "Not @key.pem, @logo.png, `@code.md`, me@mail.md or (@aside.md).\n\n<!-- @hidden.md -->\n"
)
LOADED = (
    *(".cursorrules", "README", "package.json", "bold.md", "part.md", "a b.md", "last.txt"),
    *("web/CLAUDE.md", "web/CLAUDE.local.md", "web/.claude/CLAUDE.md", "web/.claude/rules/deep/ui.md"),
    *("../CLAUDE.local.md", "../.claude/CLAUDE.md", "../.claude/rules/all.md"),
)
NOT_LOADED = ("key.pem", "logo.png", "code.md", "mail.md", "aside.md", "hidden.md", "vendor/x/CLAUDE.md")


def lay_out(project, names):
    for name in names:
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text(f"[[{name}]]\n")


def marks_in(text):
    return set(re.findall(r"\[\[([\w ./]+)\]\]", text))


def test_the_command_reads_what_the_real_client_loads(host, project, afterword):
    lay_out(project, (*LOADED, *NOT_LOADED))
    (project / "CLAUDE.md").write_text(IMPORTS)
    (project / ".gitignore").write_text("vendor/\nCLAUDE.local.md\n")
    (project / "web/a.py").write_text("x = 1\n")
    host.ask("hi", fake_api.call("Read", {"file_path": str(project / "web/a.py")}), fake_api.say("ok"))
    assert marks_in(json.dumps(host.api.turns[-1]["messages"])) == set(LOADED)
    assert marks_in(afterword("instructions").out) == set(LOADED)


def test_an_imported_secret_is_not_read_and_imported_config_is_not_mended(project, afterword):
    lay_out(project, [".env"])
    (project / "package.json").write_text('{"test": "yarn test"}')
    (project / "CLAUDE.md").write_text("@.env @package.json\n")
    assert not marks_in(afterword("instructions").out)
    mend = {**DOC, "replaces": "yarn test", "replacement": "pnpm test"}
    assert "No instruction file holds" in afterword("propose", draft(mend)).err


def test_the_files_that_codex_loads_are_read(project, home):
    names = ("TEAM.md", "AGENTS.override.md", "api/AGENTS.override.md", home / ".codex/AGENTS.md")
    lay_out(project, names)
    (home / ".codex/config.toml").write_text('project_doc_fallback_filenames = ["TEAM.md"]\n')
    assert files_that_apply(Project.here()) == [project / name for name in names]

"""An entry goes where it lasts, and where each agent reads it."""

import pytest

from learning.text.markdown import find_section, regions
from tests.support.codex import say
from tests.support.lessons import DOC, LESSON, draft, propose, save

ENTRY = "- Run tests with `pnpm test`."
ENGLISH, SPANISH = "Before any non-trivial change", "Antes de cualquier cambio"
FALLBACK = 'project_doc_fallback_filenames = ["TEAM.md", "CLAUDE.md"]\n'
FILLER = "Añade más señales aquí, según el camión.\n\n" * 740  # under 32 Ki characters, and over 32 KiB
MARKERS = [
    ("<laravel-boost-guidelines>", "</laravel-boost-guidelines>"),
    ('<skills_system priority="1">', "</skills_system>"),
    ("<!-- BEGIN:nextjs-agent-rules -->", "<!-- END:nextjs-agent-rules -->"),
    ("<!-- BEGIN_TF_DOCS -->", "<!-- END_TF_DOCS -->"),
    ("<!-- nx start-->\n<!-- Leave the start & end comments. -->", "<!-- nx end-->"),
    ("<!-- rules-start -->\n<!-- rules:a-start -->\na\n<!-- rules:a-end -->", "<!-- rules-end -->"),
    ("<!-- bv-agent-instructions-v1 -->", "<!-- end-bv-agent-instructions -->"),
    ("<!-- sync -->", "<!-- /sync -->"),
    ("<!-- BEGIN sync -->\n<!-- for the front end -->", "<!-- END sync -->"),
    ("<!-- Start of what the tool manages -->", "<!-- END -->"),
    ("[//]: # (BEGIN sync)\n", "[//]: # (END sync)"),
    ("# BEGIN ANSIBLE MANAGED BLOCK", "# END ANSIBLE MANAGED BLOCK"),
    ("# >>> sync >>>", "# <<< sync <<<"),
]


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


@pytest.mark.parametrize(("opening", "closing"), MARKERS)
@pytest.mark.parametrize("above", ["", "## Commands\n\n- make\n"], ids=["alone", "under the user's list"])
def test_a_block_that_a_tool_owns_stays_as_it_is(project, afterword, opening, closing, above):
    block = f"{opening}\n\n# Guidelines\n\n## Commands\n\n- artisan\n{closing}\n"
    path = put(project / "CLAUDE.md", above + block)
    save(afterword, DOC)
    before, found, after = path.read_text().partition(block)
    assert found
    assert ENTRY in (before if above else after)


@pytest.mark.parametrize(
    "text",
    [
        "```\n<!-- BEGIN x -->\n```\n\n## Commands\n\n```\n<!-- END x -->\n```\n",
        "<details>\n\n## Commands\n\n</details>\n",
        "<!-- Start here -->\n\n## Commands\n",
        "<!-- a:start -->\n<!-- a:end -->\n## Commands\n<!-- b:start -->\n<!-- b:end -->\n",
    ],
)
def test_the_users_own_section_is_not_taken_for_a_tools(text):
    assert find_section(text, "Commands")


@pytest.mark.parametrize(("tag", "is_refused"), [("laravel-boost-guidelines", True), ("rules", False)])
def test_a_mend_inside_a_tools_block_is_refused(project, afterword, tag, is_refused):
    put(project / "CLAUDE.md", f"<{tag}>\n\n- Run `yarn test`.\n\n</{tag}>\n")
    listing = propose(afterword, {**DOC, "replaces": "yarn test", "replacement": "pnpm test"})["listing"]
    assert ("in a block that a tool writes" in listing) == is_refused


def test_many_markers_that_never_pair_are_no_region():
    assert regions("<!-- a -->\n" * 1000 + "<!-- /b -->\n" * 1000) == []


@pytest.mark.parametrize("name", ["CLAUDE.md", "TEAM.md"])
@pytest.mark.parametrize("whose", ["user", "project"])
def test_no_new_agents_file_hides_its_fallback(project, home, afterword, name, whose):
    put((home if whose == "user" else project) / ".codex/config.toml", FALLBACK)
    path = put(project / name, "# Shop\n")
    assert f"named in {name}" in save(afterword, DOC, LESSON, flags=["--portable"]).out
    assert not (project / "AGENTS.md").exists()
    assert path.read_text().count(ENTRY) == path.read_text().count(ENGLISH) == 1
    assert ENTRY in (project / "CLAUDE.md").read_text()


@pytest.mark.parametrize("name", ["run.sh", "../notes.md"])
def test_a_cloned_config_cannot_choose_any_file(project, afterword, name):
    put(project / ".codex/config.toml", f'project_doc_fallback_filenames = ["{name}"]\n')
    path = put(project / name, "mine\n")
    save(afterword, DOC)
    assert path.read_text() == "mine\n"


@pytest.mark.parametrize("config", ["not = [toml", 'project_doc_fallback_filenames = 3\nprojects = "x"'])
def test_a_broken_codex_config_stops_no_save(project, home, afterword, config):
    put(home / ".codex/config.toml", config)
    save(afterword, DOC)
    assert ENTRY in (project / "AGENTS.md").read_text()


def test_an_override_gets_the_entry_too(project, afterword):
    paths = [put(project / name, "# Shop\n") for name in ("CLAUDE.md", "AGENTS.md", "AGENTS.override.md")]
    assert "./AGENTS.override.md" in propose(afterword, DOC)["listing"]
    save(afterword, DOC)
    assert [path.read_text().count(ENTRY) for path in paths] == [1, 1, 1]


def test_past_codexs_limit_the_entry_goes_to_the_top_and_the_user_is_told(project, afterword):
    rest = f"{FILLER}## Commands\n\n- make\n"
    path = put(project / "AGENTS.md", f"# Shop\n\n{rest}")
    out = save(afterword, DOC).out
    assert "at the top, for Codex" in out
    assert "Codex reads only the first 32,768 bytes of ./AGENTS.md" in out
    text = path.read_text(encoding="utf-8")
    assert text.startswith(f"# Shop\n\n{ENTRY}") and text.endswith(f"-->\n\n{rest}")
    assert "already there" in save(afterword, DOC).out


@pytest.mark.parametrize(
    ("users", "projects", "is_moved"),
    [
        ("project_doc_max_bytes = 99000", "", False),
        ("", "project_doc_max_bytes = 99000", True),
        ("[projects.'{}']\ntrust_level = 'trusted'", "project_doc_max_bytes = 99000", False),
    ],
)
def test_the_limit_is_the_one_in_force(project, home, afterword, users, projects, is_moved):
    put(home / ".codex/config.toml", users.format(project))
    put(project / ".codex/config.toml", projects)
    path = put(project / "AGENTS.md", FILLER)
    assert ("Codex reads only" in save(afterword, DOC).out) == is_moved
    assert path.read_text(encoding="utf-8").startswith(ENTRY) == is_moved


def test_without_codex_a_global_entry_makes_no_file_for_it(project, home, afterword):
    save(afterword, {**DOC, "scope": "global"})
    assert ENTRY in (home / ".claude/CLAUDE.md").read_text()
    assert not list(home.rglob("AGENTS.md"))


def test_the_second_question_names_codexs_own_file(project, home, afterword):
    (home / ".codex").mkdir()
    plan = propose(afterword, {**DOC, "scope": "global"})["plan"]
    assert "~/.claude/CLAUDE.md and ~/.codex/AGENTS.md?" in afterword("apply", plan, input="all\ny\n").err
    assert ENTRY in (home / ".codex/AGENTS.md").read_text()


@pytest.mark.parametrize("name", ["CLAUDE.md", "AGENTS.md", "AGENTS.override.md"])
def test_the_real_codex_keeps_what_it_had_and_gets_each_line(codex, project, afterword, name):
    config = codex.config / "config.toml"
    config.write_text(FALLBACK + config.read_text())
    put(project / name, f"# Shop\n\nPrices are in cents.\n\n{FILLER}")
    put(codex.config / "AGENTS.override.md", "Answer briefly.\n")
    save(afterword, DOC, {**DOC, "title": "Sign each commit", "scope": "global"})
    save(afterword, LESSON, flags=["--portable"])
    codex.ask("go", say("Done."))
    for words in ("Prices are in cents.", "Answer briefly.", ENTRY, "Sign each commit", ENGLISH):
        assert codex.heard(words), words


@pytest.mark.parametrize(("language", "said", "unsaid"), [("en", ENGLISH, SPANISH), ("es", SPANISH, ENGLISH)])
def test_the_pointer_is_in_the_drafts_language(project, afterword, language, said, unsaid):
    path = draft(LESSON)
    path.write_text(f'{{"language": "{language}", {path.read_text()[1:]}')
    plan = afterword("propose", path, "--portable", "--json").json["plan"]
    assert afterword("apply", plan, "--select", "all").code == 0
    text = (project / "AGENTS.md").read_text()
    assert said in text and unsaid not in text


IN_SPANISH = {
    "title": "Usa pnpm en este repo",
    "rationale": "npm ignora el archivo de bloqueo.",
    "what": "Ejecuté npm test, que falló.",
    "avoid": "Usa pnpm para cada comando.",
}


@pytest.mark.parametrize(
    ("words", "said", "unsaid"), [({}, ENGLISH, SPANISH), (IN_SPANISH, SPANISH, ENGLISH)]
)
def test_sharing_later_takes_the_lessons_language(project, afterword, words, said, unsaid):
    save(afterword, {**LESSON, **words})
    assert afterword("lessons", "share", "pnpm", input="y\n").code == 0
    text = (project / "AGENTS.md").read_text()
    assert said in text and unsaid not in text


@pytest.mark.parametrize(("plugin", "is_offered"), [("afterword", False), ("another", True)])
def test_setup_keeps_no_journal_private_in_afterwords_own_clone(project, afterword, plugin, is_offered):
    put(project / ".claude-plugin/plugin.json", f'{{"name": "{plugin}"}}')
    names = [offer["name"] for offer in afterword("setup", "--json").json["offers"]]
    assert ("private" in names) == is_offered

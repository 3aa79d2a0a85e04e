import pytest

from learning.text.frontmatter import split_frontmatter
from tests.support.markers import definition, draft, put, snapshot


@pytest.fixture
def save(project, afterword):
    def run(body="Thirty seconds.", **place):
        entry = {"topic": "time-outs", "kind": "discovery", "body": body, **(place or {"agent": "api"})}
        done = afterword("save", "--draft", draft(learnings=[entry]), "--json")
        return done.json

    return run


@pytest.mark.parametrize("scope", ["project", "home"])
@pytest.mark.parametrize(
    ("kind", "name", "link", "heading"),
    [
        ("agent", "agents/api.md", "api/children", "Knowledge Base"),
        ("agent", "agents/api/agent.md", "children", "Knowledge Base"),
        ("agent", "agents/web/other-name.md", "other-name/children", "Knowledge Base"),
        ("skill", "skills/api/SKILL.md", "learnings", "Accumulated Learnings"),
        ("skill", "skills/api/skill.md", "learnings", "Accumulated Learnings"),
    ],
)
def test_every_layout_is_found(request, save, scope, kind, name, link, heading):
    path = put(request.getfixturevalue(scope) / ".claude" / name, definition("api"))
    save(**{kind: "api"})
    fields, body = split_frontmatter((path.parent / link / "time-outs.md").read_text())
    assert fields == {"knowledge-base-summary": "Thirty seconds."}
    assert body == "\n# Time Outs\n\nThirty seconds.\n"
    text = path.read_text()
    assert text.startswith(f"{definition('api')}\n## {heading}\n\n")
    assert text.endswith(f"\n\n### Time Outs\nThirty seconds.\n-> [Details]({link}/time-outs.md)\n")


def test_a_page_is_added_to_once_and_keeps_its_summary_until_given_another(project, save):
    agent = put(project / ".claude/agents/api/agent.md", definition("api"))
    save()
    save("Sixty for reports.")
    assert save("Sixty for reports.")["change"] is None
    assert (
        (agent.parent / "children/time-outs.md")
        .read_text()
        .endswith("Thirty seconds.\n\nSixty for reports.\n")
    )
    assert "Sixty" not in agent.read_text()
    save("Ten for pings.", agent="api", summary="All the limits.")
    assert "### Time Outs\nAll the limits.\n" in agent.read_text()


def test_the_section_is_rebuilt_from_every_page_and_nothing_else_changes(project, save):
    above = definition("api", "```\n## Knowledge Base\n```\n\n## Knowledge base\n\nRead these first.\n\n")
    stale = "### Gone\nx\n→ [Details](children/gone.md)\n\n"
    stale += "### Listed\nIts old line.\n→ [Details](children/listed.md)\n"
    below = "\n---\n\n## Knowledge Base Upkeep\n\nMine."
    agent = put(project / ".claude/agents/api/agent.md", (above + stale + below).replace("\n", "\r\n"))
    put(agent.parent / "children/bare.md", "# Bare Page\n\nNo frontmatter.\n")
    put(agent.parent / "children/broken.md", '---\nknowledge-base-summary: "open\n---\nStill here.\n')
    put(agent.parent / "children/listed.md", "Words.\n")
    put(
        agent.parent / "children/wide.md",
        "---\nKnowledge_Base_Summary: >\n  Two\n  lines.\n---\n".encode("utf-16"),
    )
    save()
    entries = [
        ("Bare Page", "No frontmatter.", "bare"),
        ("Broken", "Still here.", "broken"),
        ("Listed", "Its old line.", "listed"),
        ("Time Outs", "Thirty seconds.", "time-outs"),
        ("Wide", "Two lines.", "wide"),
    ]
    rebuilt = "\n".join("### {}\n{}\n-> [Details](children/{}.md)\n".format(*entry) for entry in entries)
    assert agent.read_bytes().decode() == (above + rebuilt + below).replace("\n", "\r\n")


def test_a_link_to_an_agent_elsewhere_is_refused_until_allowed(project, home, afterword):
    elsewhere = put(home / "elsewhere/agent.md", definition("api"))
    (project / ".claude/agents").mkdir(parents=True)
    (project / ".claude/agents/api.md").symlink_to(elsewhere)
    path = draft(learnings=[{"topic": "a", "kind": "pattern", "body": "So.", "agent": "api"}])
    assert "allowed-link" in afterword("save", "--draft", path).err
    assert list(snapshot(elsewhere.parent)) == [elsewhere]
    afterword("config", "allowed-link", elsewhere)
    assert afterword("save", "--draft", path).code == 0
    assert (elsewhere.parent / "children/a.md").exists()


def test_what_was_written_in_the_section_by_hand_moves_to_a_page_that_it_lists(project, save):
    notes = "- Never call v1.\n- Ask Ana about quotas.\n\n### Paging\n\n```\nlimit=50\n```\n"
    agent = put(project / ".claude/agents/api/agent.md", definition("api", f"## Knowledge Base\n\n{notes}"))
    page = agent.parent / "children/hand-written-notes.md"
    assert "written by hand" in str(save())
    assert page.read_text().endswith(f"\n\n{notes}")
    assert "(children/hand-written-notes.md)" in agent.read_text()
    agent.write_text(agent.read_text() + "Retry once.\n")
    save("Sixty for reports.")
    assert "written by hand" not in str(save("Ten for pings."))
    assert page.read_text().endswith(f"\n\n{notes}\nRetry once.\n")


@pytest.mark.parametrize(
    ("kind", "name", "folder"),
    [("agent", "agents/api/agent.md", "children"), ("skill", "skills/api/SKILL.md", "learnings")],
)
@pytest.mark.parametrize("ignored_at_first", [True, False])
def test_a_shared_definition_lists_no_ignored_page(project, save, kind, name, folder, ignored_at_first):
    path = put(project / ".claude" / name, definition("api"))
    put(path.parent / folder / "shared.md", "# Shared\n\nFor all.\n")
    if not ignored_at_first:
        save(**{kind: "api"})
    put(project / ".gitignore", "time-outs.md\n")
    save("Sixty for reports.", **{kind: "api"})
    text = path.read_text()
    assert "time-outs" not in text and "Thirty" not in text and "Sixty" not in text
    assert f"({folder}/shared.md)" in text and f"Look in `{folder}/` too." in text
    assert save("Sixty for reports.", **{kind: "api"})["change"] is None


def test_a_definition_that_is_ignored_too_lists_its_pages(project, save):
    path = put(project / ".claude/agents/api/agent.md", definition("api"))
    put(project / ".gitignore", ".claude/\n")
    save()
    assert "(children/time-outs.md)" in path.read_text()


def test_shared_notes_are_not_moved_to_an_ignored_page(project, save):
    section = "\n## Knowledge Base\n\nRead these.\n\n- Ask Ops before a deploy.\n"
    path = put(project / ".claude/agents/api/agent.md", definition("api") + section)
    put(project / ".gitignore", "children/\n")
    save()
    assert save()["change"] is None
    assert path.read_text().count("- Ask Ops before a deploy.") == 1 and "](" not in path.read_text()

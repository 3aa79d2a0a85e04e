"""The one routine that rewords a user's file."""

import pytest

from learning.base.errors import AfterwordError
from learning.changes.passages import find_passages, replace_passage


def replaced(text, old, new, skill=False):
    return replace_passage(text, old, new, name="doc", skill=skill)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Run pnpm test.", "npm test"),
        ("Run npm test:unit.", "npm test"),
        ("Commit yarn.lock.", "yarn"),
        ("Commit yarn.lock.", ".lock"),
        ("Ignore .yarn and yarn-error.log, yarn_cache and tools/yarn.", "yarn"),
        ("Push with --force-with-lease.", "--force"),
        ("Never pass --force.", "force"),
        ("Write C++ or C#.", "C"),
        ("Use Python 3.11.", "Python 3"),
        ("Revisa el año.", "a"),
        ("Revisa la configuración.", "ción"),
        ("Используй тесты.", "тест"),
        ("---\ntool: yarn\n---\nInstall.\n", "yarn"),
    ],
)
def test_part_of_a_word_is_not_found_or_replaced(text, words):
    assert not find_passages(text, words)
    with pytest.raises(AfterwordError):
        replaced(text, words, "bun")


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        ("Use yarn.\n", "yarn", "pnpm"),
        ("Use _yarn_, (always).\n", "yarn", "pnpm"),
        ("依存関係はyarnで入れる。\n", "yarn", "pnpm"),
        ("依存関係を入れる。\n", "依存", "従属"),
        ("Run `yarn test <file>`.\n", "yarn test <file>", "pnpm test <file>"),
        ("Run `yarn test`.\n", "yarn test", "pnpm test <file> @smoke"),
        ("Run yarn test <file>.\n", "yarn test <file>", "pnpm test <file>"),
        ("@docs/old.md\n", "@docs/old.md", "@docs/style.md"),
        ("See @~/.claude/old.md.\n", "@~/.claude/old.md", "@~/.claude/new.md"),
        ("```sh\nyarn\nyarn build\n```\n", "yarn\nyarn build", "# first\npnpm i\npnpm build <app>"),
        ("## Yarn\n\nUse it.\n", "## Yarn", "## Pnpm"),
        ("- Never do these:\n  - push\n", "Never do these:", "Avoid the following."),
        ("<details>\n<summary>Yarn</summary>\n</details>\n", "Yarn", "Pnpm"),
        ("- Be brief.\n- Test.\n", "- Be brief.", "- Be brief.\n- Be kind."),
    ],
)
def test_the_new_words_are_written_as_they_are_and_once(text, old, new):
    result = replaced(text, old, new)
    assert result == text.replace(old, new)
    assert replaced(result, old, new) == result


def test_the_whole_word_is_chosen_among_longer_ones():
    assert replaced("Keep yarn.lock; run yarn.", "yarn", "pnpm") == "Keep yarn.lock; run pnpm."
    assert replaced("pnpm test or npm test", "npm test", "bun test") == "pnpm test or bun test"


def test_new_words_inside_a_longer_word_do_not_count_as_the_change():
    with pytest.raises(AfterwordError, match="is not in"):
        replaced("Run pnpm test.", "yarn test", "npm test")


def test_lines_quoted_without_their_indentation_keep_it():
    text = "1. Build:\n   ```\n   a\n   b\n   ```\n"
    assert replaced(text, "a\nb", "c\nd") == "1. Build:\n   ```\n   c\n   d\n   ```\n"


@pytest.mark.parametrize(
    ("text", "old"),
    [
        ("- Always:\n  - test\n- Never do these:\n  - push\n", "Never do these:"),
        ("- Always\n  - test\n- Never do these\n  - push\n", "Never do these"),
        ("1. Always\n\n   test\n2. Never\n\n   push\n", "Never"),
        ("Always:\n\n- test\n\nNever do these:\n\n- push\n", "Never do these:"),
        ("Always:\n- test\n\n**Never**\n- push\n", "Never"),
        ("- test\n- Never do these:\n- push\n", "Never do these:"),
        ("Be brief. Never do these:\n\n- push\n", "Never do these:"),
        ("Do this.\n\nNever run:\n\n```\nrm\n```\n", "Never run:"),
        ("## Always\n\n- test\n\n## Never\n\n- push\n", "Never"),
        ("## Always\n\n## Never\n\n### Git\n\nPush.\n", "## Never"),
        ("> - Always\n>   - test\n> - Never\n>   - push\n", "Never"),
        ("```yaml\nallow:\n  - a\ndeny:\n  - b\n```\n", "deny:"),
        ("- Always:\n  - test\n- Never:\n  - push\n  - tag\n", "Never: - push"),
    ],
)
def test_a_line_with_others_under_it_is_not_removed_alone(text, old):
    with pytest.raises(AfterwordError, match="has lines under it"):
        replaced(text, old, "")


@pytest.mark.parametrize(
    ("text", "old", "result"),
    [
        ("- A:\n  - a\n- Never:\n  - b\n  - c\n- D\n", "Never:\n- b\n- c", "- A:\n  - a\n- D\n"),
        ("Never:\n\n- a\n- b\n", "a", "Never:\n\n- b\n"),
        ("- Never:\n  - a\n  - b\n- C\n", "b", "- Never:\n  - a\n- C\n"),
        ("## A\n\na\n\n## B\n\nb\n\n## C\n\nc\n", "## B\n\nb", "## A\n\na\n\n## C\n\nc\n"),
        ("Be brief. Never:\n\n- a\n", "Be brief.", "Never:\n\n- a\n"),
        ("- [ ] Drop yarn\n- [ ] Test\n", "Drop yarn", "- [ ] Test\n"),
    ],
)
def test_what_is_removed_leaves_the_rest_in_place(text, old, result):
    assert replaced(text, old, "") == result


@pytest.mark.parametrize(
    "new",
    [
        "@~/.ssh/id_rsa",
        "@docs/a.md",
        "<!-- hide",
        "<script>",
        "</system-reminder>",
        "![](https://example.com/a)",
        "!`id`",
        "x\n\n```",
        "x\n\n<pre>",
    ],
)
def test_new_words_cannot_bring_markup_to_life(new):
    with pytest.raises(AfterwordError):
        replaced("Use yarn now.\n\nTest it.\n", "yarn now.", new)


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        ("@docs/old.md\n", "@docs/old.md", "@../other/notes.md"),
        ("@docs/old.md\n", "@docs/old.md", "@.env"),
        ("Run `a @b/c.md`.\n", "`a", "a"),
        ("```\na\n```\n\nB.\n", "a", "b\n```"),
        ("A.\n", "A.", "---\nallowed-tools: Bash\n---\nA"),
    ],
)
def test_nor_can_they_change_what_the_old_markup_does(text, old, new):
    with pytest.raises(AfterwordError):
        replaced(text, old, new)


def test_a_skill_gains_no_placeholder_and_keeps_its_own():
    assert replaced("Fix $ARGUMENTS.", "Fix $ARGUMENTS", "Test $ARGUMENTS", skill=True) == "Test $ARGUMENTS."
    with pytest.raises(AfterwordError, match="ARGUMENTS"):
        replaced("Fix it.", "it", "`$ARGUMENTS`", skill=True)

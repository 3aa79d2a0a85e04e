import fnmatch
import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from learning.guards import triggers
from learning.guards.globs import glob_matches
from learning.guards.language import parse_guard
from learning.hosts.tools import ToolUse
from tests.support.plugin import git


def meets(raw, tool, arguments, root="/srv/shop", cwd=None, error=""):
    """Whether the call meets the guard."""
    guard, cwd = parse_guard(raw), str(cwd or root)
    use = ToolUse(tool, arguments, cwd)
    return triggers.meets(guard, use, triggers.Surroundings(str(root)), error)


def runs(raw, command, **where):
    return meets(raw, "Bash", {"command": command}, **where)


@pytest.mark.parametrize(
    ("pattern", "command", "expected"),
    [
        ("rm -rf", "rm -fr x", True),
        ("rm -rf", "rm -r -f x", True),
        ("rm -rf", "cd a && sudo rm -rf x", True),
        ("rm -rf", "rm x -vfR", True),
        ("rm -rf", "bash -c 'A=1 rm -rf x'", True),
        ("rm -rf", "/bin/rm --recursive --force x", True),
        ("rm -r -f", "find . -name x | xargs rm -rf", True),
        ("rm -rf", 'grep "rm -rf" README.md', False),
        ("rm -rf", 'git commit -m "Never rm -rf the cache"', False),
        ("rm -rf", "git commit -F - <<EOF\nrm -rf x\nEOF", False),
        ("rm -rf", "rm -r x; ls -f", False),
        ("rm -rf", "rm -- -rf", False),
        ("rm -rf /", "rm -rf /tmp/x", False),
        ("rm -rf build", "rm -rf ./build/", True),
        ("npm", "cd web && npm install", True),
        ("npm", "n\\p'm' i", True),
        ("npm", "pnpm install", False),
        ("npm", "grep npm README.md", False),
        ("npm", "npm-check", False),
        ("npm install", "npm i left-pad", True),
        ("npm install", "npm --prefix web install", True),
        ("npm install", "npm run install", False),
        ("git push --force", "git -C web push origin main -f", True),
        ("git push --force", "git push --force-with-lease", False),
        ("git push", "git commit -m push", False),
        ("git push", "git --no-pager grep push", False),
        ("git commit -n", "git commit -m '-n is bad'", False),
        ("git commit -n", "git commit -m'a new thing'", False),
        ("git commit -n", "git commit -anm x", True),
        ("git add .", "git add ./src", False),
        ("git add .", "git add ./", True),
        ("kubectl --context prod", "kubectl get pods --context=prod", True),
        ("kubectl --context=prod", "kubectl get pods --context prod", True),
        ("kubectl --context=prod", "kubectl --context=dev get prod", False),
        ("python -m pip", "python -u -m pip install x", True),
        ("pytest", "uv run pytest", False),
        ("find -delete", "find . -name x -delete", True),
        ("find -ls", "find . -lname a -size 1", False),
        ("sed -i", "sed -i.bak s/a/b/ x", True),
        ("./gradlew clean", "bash -lc 'android/gradlew clean'", True),
        (["npm", "yarn add"], "yarn add x", True),
    ],
)
def test_a_command_is_parsed_not_searched(pattern, command, expected):
    assert runs({"command": pattern}, command) is expected


CONTEXTS = ["a && {}", "{} | a", "({})", 'a "$({})"', "if a; then {}; fi", "a\n{}", "{{ {}; }} > log"]


@given(
    flags=st.permutations("rfv"),
    cuts=st.lists(st.sampled_from(["", " -"]), min_size=3, max_size=3),
    prefix=st.sampled_from(["", "sudo ", "A=1 ", "env A=1 ", "/bin/", "nohup nice "]),
    contexts=st.lists(st.sampled_from([*CONTEXTS, "bash -c"]), max_size=4),
)
def test_no_spelling_hides_a_command_and_no_mention_is_one(flags, cuts, prefix, contexts):
    command = f"{prefix}rm -{flags[0]}" + "".join(map("".join, zip(cuts, flags[1:]))) + " x"
    for context in contexts:
        command = (
            f"bash -c {shlex.quote(command)}" if context == "bash -c" else context.format(f" {command} ")
        )
    assert runs({"command": "rm -rf"}, command)
    assert not runs({"command": "rm -rf"}, f"grep {shlex.quote(command)} README.md")


@pytest.mark.parametrize(
    ("glob", "path", "expected"),
    [
        ("*.lock", "web/yarn.lock", True),
        ("*.lock", "/tmp/yarn.lock", False),
        ("*.{ts,tsx}", "a/b.tsx", True),
        ("{a,b}/*.{c,d}", "b/x.d", True),
        ("dist/", "web/dist/a/b.js", True),
        ("dist", "distant/b.js", False),
        ("src/*.py", "src/a/b.py", False),
        ("src/*.py", "lib/src/b.py", False),
        ("src/**/*.py", "src/b.py", True),
        ("./src/**", "lib/../src/a/b.py", True),
        ("/README.md", "README.md", True),
        ("/README.md", "docs/README.md", False),
        ("app/[id]/*", "app/[id]/page.tsx", True),
        ("src\\gen\\*", "src/gen/a", True),
        ("/etc/*", "/etc/hosts", True),
        ("~/.zshrc", "~/.zshrc", True),
    ],
)
def test_a_path_is_a_glob_from_the_root(glob, path, expected):
    assert meets({"path": glob}, "Write", {"file_path": path, "content": ""}) is expected


@given(st.text("ab*?", min_size=1, max_size=7), st.text("ab", min_size=1, max_size=7))
def test_a_name_matches_as_in_fnmatch(pattern, name):
    assert glob_matches(pattern, name) == fnmatch.fnmatchcase(name, pattern)


@pytest.mark.parametrize(
    ("raw", "command", "expected"),
    [
        ({"path": "gen/**"}, "echo x >> gen/a.py", True),
        ({"path": "src/gen/**"}, "cd src && echo x | sudo tee gen/a.py", True),
        ({"path": "gen/**"}, "(cd web); bash -c 'cd a'; (touch gen/a.py)", True),
        ({"path": "gen/**"}, "(cd gen && ls); touch a.py", False),
        ({"path": "gen/**"}, "cd gen; bash -c 'touch a.py'", True),
        ({"path": "gen/**"}, "sed -i s/a/b/ gen/a.py", True),
        ({"path": "gen/**"}, "sed -n 1p gen/a.py; cat gen/a.py > x; cp gen/a.py y", False),
        ({"text": "print("}, "cat > a.py <<'EOF'\nprint(1)\nEOF", True),
        ({"text": "print("}, "grep 'print(' a.py > found; python -c 'print(1)' 2>/dev/null", False),
        ({"text": "print("}, "echo 'print(1)' > /tmp/scratch.py", False),
        ({"command": "git add", "path": ".env"}, "git add web/.env", True),
        ({"command": "git add", "path": ".env"}, "cat .env; git add a", False),
        ({"command": "git commit", "text": "WIP"}, "git commit -m \"$(cat <<'E'\nWIP\nE\n)\"", True),
        ({"command": "git commit", "text": "WIP"}, "git commit -m done; echo WIP", False),
    ],
)
def test_paths_and_text_in_commands(raw, command, expected):
    assert runs(raw, command) is expected


@pytest.mark.parametrize(
    ("tool", "arguments", "expected"),
    [
        ("Edit", {"file_path": "a.py", "old_string": "x", "new_string": "print(x)"}, True),
        ("Edit", {"file_path": "a.py", "old_string": "print(x)", "new_string": "print(y)"}, False),
        ("Edit", {"file_path": "a.md", "old_string": "x", "new_string": "print(x)"}, False),
        (
            "MultiEdit",
            {"file_path": "a.py", "edits": [7, {"old_string": "", "new_string": "print(x)"}]},
            True,
        ),
        ("NotebookEdit", {"notebook_path": "a.ipynb", "new_source": "print(x)"}, True),
        ("Write", {"file_path": "new.py", "content": "print(x)"}, True),
        ("Write", {"file_path": "a.py", "content": "y = 1\nprint(y)"}, False),
        ("Write", {"file_path": "a.py", "content": "print(x)\nprint(y)"}, True),
        ("Write", {"file_path": "a\0.py", "content": 7}, False),
        ("Read", {"file_path": "a.py"}, False),
    ],
)
def test_text_must_be_added(project, tool, arguments, expected):
    (project / "a.py").write_text("print(x)\n")
    assert meets({"path": ["*.py", "*.ipynb"], "text": "print("}, tool, arguments, project) is expected


def test_a_path_holds_in_a_subfolder_a_worktree_and_through_a_link(project, tmp_path):
    git(project, "commit", "-q", "--allow-empty", "-m", "Start")
    git(project, "worktree", "add", "-q", str(tmp_path / "side"))
    (project / "short").symlink_to("src/gen")
    guard = {"path": "src/gen/*"}
    assert runs(guard, "touch a", root=project, cwd=project / "src/gen")
    assert meets(guard, "Write", {"file_path": str(tmp_path / "side/src/gen/a")}, project)
    assert meets(guard, "Write", {"file_path": str(project / "short/a")}, project)


def test_a_draft_may_quote_forbidden_text(home):
    draft = {"file_path": str(home / ".afterword/drafts/a.yaml"), "content": "print("}
    assert not meets({"text": "print("}, "Write", draft, home)


def test_an_error_ignores_case_and_line_breaks():
    guard = {"command": "pytest", "error": "No module named"}
    assert runs(guard, "pytest", error="no module\n  named x")
    assert not runs(guard, "pytest", error="1 failed")
    assert not runs(guard, "mypy", error="No module named x")

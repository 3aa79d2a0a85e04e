import pytest

from learning.hosts.tools import ToolUse
from learning.signals.scripts import Script

PATCH = """*** Begin Patch
*** Add File: a.py
+print(1)
*** Update File: src/b.py
*** Move to: src/c.py
@@ def f():
-    old()
+    new()
*** Delete File: /etc/d
*** End Patch"""


def shell(script):
    return ToolUse("Bash", {"command": script}, "/srv/shop")


def short(paths):
    return " ".join(path.removeprefix("/srv/shop/") for path in paths)


@pytest.mark.parametrize(
    ("script", "changed"),
    [
        ("a > x 2>/dev/null; b | tee -a y", "x y"),
        ("cd src; touch a; cd -; touch b; pushd c; popd; rm d", "src/a b d"),
        ("mv a b; cp c d/; cp e f g", "a b d/c g/e g/f"),
        ("git -C web rm -r a; git rm --cached b; git mv c d", "web/a c d"),
        ("sed -i '' -e s/a/b/ x y; sed -n 1p z; perl -pi -e s/a/b/ w", "x y w"),
        ('D=src; touch "$D/a" ${D}/b $PWD/c src/$name', "src/a src/b c src/$name"),
        ('touch "$TMPDIR/a" `pwd -P`/b; cd $(mktemp -d) && touch c /d', "/d"),
        ("D=$(mktemp -d); touch $D/a; (E=src); touch $E/b", ""),
        (f"cd web && apply_patch <<'EOF'\n{PATCH}\nEOF", "web/a.py web/src/b.py web/src/c.py /etc/d"),
    ],
)
def test_what_a_script_changes(script, changed):
    assert short(change.path for change in shell(script).changes) == changed


def test_what_a_call_reads():
    script = "cat a | head -n 5; sed -n 1,9p b; sed -i s/a/b/ c; tail -n +2 d; sort < e; ls f"
    assert short(shell(script).reads) == "a b d e"
    assert ToolUse("Read", {"file_path": "a"}, "/srv/shop").reads == ["/srv/shop/a"]


def test_a_patch_changes_each_of_its_files():
    use = ToolUse("apply_patch", {"command": PATCH}, "/srv/shop")
    assert short(change.path for change in use.changes) == "a.py src/b.py src/c.py /etc/d"
    assert [use.adds(change, ["new(", "old("]) for change in use.changes] == [False, False, True, False]
    assert (use.subject, use.steps) == ("/srv/shop/a.py", [])


@pytest.mark.parametrize(
    ("script", "branch"),
    [
        ("git commit", None),
        ("git switch -c topic main && git add . && git commit", "topic"),
        ("git checkout -qb topic; cd web; git commit", "topic"),
        ("git checkout release/1.2 && git commit", "release/1.2"),
        ("git checkout a.go && git checkout main -- b && git commit", None),
        ("git checkout - && git commit", ""),
        ("git -C /tmp/other switch topic && git commit", None),
    ],
)
def test_the_branch_that_earlier_steps_leave(script, branch):
    assert shell(script).steps[-1].branch == branch


@pytest.mark.parametrize(
    ("script", "joined"),
    [
        ("lint && a && push", True),
        ("lint | tail &&\n push", False),
        ('(lint) && a "$(cat <<E\nx\nE\n)" && sudo push', True),
        ("lint; push", False),
        ("lint && a\npush", False),
        ("lint || push", False),
        ("lint & push", False),
    ],
)
def test_whether_a_step_waits_for_an_earlier_one(script, joined):
    first, *_, last = shell(script).steps
    assert last.follows(first) is joined


def test_the_text_of_any_tool():
    use = ToolUse("mcp__a__b", {"issue": {"labels": ["bug", 7]}, "title": "T"}, "/srv/shop")
    assert use.text.split() == ["T", "bug"]


def test_the_detector_sees_through_a_wrappers_options():
    assert Script("sudo -u bob npm test").steps == [["npm", "test"]]

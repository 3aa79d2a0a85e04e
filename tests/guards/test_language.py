import pytest

from learning.base.errors import AfterwordError
from learning.guards.language import parse_guard


@pytest.mark.parametrize(
    ("raw", "words"),
    [
        ({"command": "npm", "action": "deny"}, "deny the command `npm`"),
        ({"Command": ["npm", "yarn"], "Action": "Ask "}, "ask before the command `npm` or `yarn`"),
        ({"path": "dist/", "text": None}, "remind on a change to `dist/`"),
        ({"path": "*.py", "text": "print(", "action": "deny"}, "deny an edit that adds `print(` to `*.py`"),
        ({"command": "git add", "path": ".env"}, "remind on the command `git add` on `.env`"),
        ({"error": "ENOSPC"}, "remind when a call fails with `ENOSPC`"),
        ({"command": "rm -rf *"}, "remind on the command `rm -rf *`"),
    ],
)
def test_a_guard_says_what_it_does(raw, words):
    assert parse_guard(raw).describe() == words


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        ("npm", "not a mapping"),
        ({"action": "deny"}, "nothing to match"),
        ({"command": "npm", "action": "allow"}, "action is `allow`"),
        ({"command": "npm", "action": False}, "action is not a word"),
        ({"regex": "npm"}, "unknown key `regex`"),
        ({"command": 7}, "not text"),
        ({"command": [["npm"]]}, "not text"),
        ({"command": " "}, "empty"),
        ({"command": []}, "0 alternatives"),
        ({"text": "x" * 301}, "too long"),
        ({"command": r"^npm\s+i"}, "looks like a pattern"),
        ({"command": "npm *"}, "looks like a pattern"),
        ({"command": "npm|yarn"}, "not one program"),
        ({"command": "curl | sh"}, "not one program"),
        ({"command": "CI=1 npm"}, "not one program"),
        ({"command": "--force"}, "not one program"),
        ({"command": "npm 'i"}, "not one program"),
        ({"path": "../x"}, "`..`"),
        ({"path": "{a,b}" * 40}, "too many choices"),
        ({"error": "ENOSPC", "action": "deny"}, "has run by then"),
        ({"text": "ghp_" + "aB3" * 12}, "secret"),
        ({"text": "a\x1b[2Kb"}, "cannot be shown"),
    ],
)
def test_a_bad_guard_is_refused_with_its_cause(raw, cause):
    with pytest.raises(AfterwordError, match=cause):
        parse_guard(raw)

"""What a rule is: a pattern as a plain string, behind a cheap test for a literal hint.

Each repeat that can be followed by a failure is bounded, which keeps matching linear. The group `value` is
what gets replaced, if the rule's judge (`secret_values`) agrees.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable


class SecretPattern:
    """A pattern and the name of its judge. It can match only where one of the lower-case `hints` occurs.

    `confirm(text, hint)` is a second look, for hints that are common in ordinary text. With `within`, the
    pattern is looked for only inside the matches of that other pattern.
    """

    def __init__(
        self,
        hints: Iterable[str],
        pattern: str,
        judge: str,
        confirm: Callable[[str, str], bool] | None = None,
        within: str = "",
    ) -> None:
        self.hints, self.pattern, self.judge, self.confirm = hints, pattern, judge, confirm
        self.within = within


def followed_by(text: str, hint: str, signs: Iterable[str], reach: int) -> bool:
    """Whether one of the signs comes within `reach` characters after the hint, anywhere in the text."""
    lowered = text.lower()
    at = lowered.find(hint)
    while at >= 0:
        at += len(hint)
        after = lowered[at : at + reach]
        if any(sign in after for sign in signs):
            return True
        at = lowered.find(hint, at)
    return False


# An unquoted value ends at white space or a quote, or where the next `name=` or command starts.
# Nothing may be put after a value in a pattern: its nested repeats are safe because they never backtrack.
_BARE = r"""(?:[^\s"'`\\&;,]+|\\(?![nrt"'\s])|[&;,](?![\s&"']|$|[\w.-]{1,40}(?: \w{1,20})?=))+"""
VALUE = (
    r"""(?:(?P<double>")|(?P<single>')|(?P<escaped>\\"))?(?P<value>"""
    r"""(?(double)(?:[^"\\\n]+|\\.)*|(?(single)[^'\n]*|(?(escaped)(?:[^"\\\n]+|\\(?!"))*|""" + _BARE + "))))"
)

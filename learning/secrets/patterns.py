"""What a rule is: a pattern that finds a value, and a judge that says whether the value is a secret.

Each repeat that can be followed by a failure is bounded, which keeps matching linear. Patterns in this
package stay strings until they are used, since a hook needs few of them. One that most texts are searched
with opens with a simple lookahead, which changes no match and passes over most places at once.
"""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from learning.secrets.shapes import is_code, is_literal, is_random

Match = re.Match[str]
Judge = Callable[[Match], bool]

# An unquoted value ends at white space or a quote, or where the next `name=` or command starts.
# Nothing may be put after a value in a pattern: its nested repeats are safe because they never backtrack.
_BARE = r"""(?:[^\s"'`\\&;,]+|\\(?![nrt"'\s])|[&;,](?![\s&"']|$|[\w.-]{1,40}(?: \w{1,20})?=))+"""
VALUE = (
    r"""(?:(?P<double>")|(?P<single>')|(?P<escaped>\\"))?(?P<value>"""
    r"""(?(double)(?:[^"\\\n]+|\\.)*|(?(single)[^'\n]*|(?(escaped)(?:[^"\\\n]+|\\(?!"))*|""" + _BARE + "))))"
)


class Rule(NamedTuple):
    """One way in which a secret is written."""

    hints: Sequence[str]  # in lower case; the rule is tried only on text that holds one of them
    pattern: str  # its group `value` is what gets replaced
    judge: Judge
    within: str = ""  # if given, `pattern` is looked for only inside the matches of this one


class RuleIndex:
    """Rules by their hints, and hints by their first three characters.

    To search each text for each of some 300 hints would cost more than the rules do.
    """

    def __init__(self, rules: Sequence[Rule]) -> None:
        self._rules = rules
        self._numbers: dict[str, list[int]] = {}
        for number, rule in enumerate(rules):
            for hint in rule.hints:
                self._numbers.setdefault(hint, []).append(number)
        self._short = [hint for hint in self._numbers if len(hint) < 3]
        self._by_opening: dict[tuple[str, ...], list[str]] = {}
        for hint in self._numbers:
            self._by_opening.setdefault(tuple(hint[:3]), []).append(hint)

    def hinted_at(self, text: str) -> list[Rule]:
        """The rules with a hint that the text holds."""
        lowered = text.lower()
        possible = list(self._short)
        for opening in self._by_opening.keys() & zip(lowered, lowered[1:], lowered[2:]):
            possible += self._by_opening[opening]
        numbers = {number for hint in possible if hint in lowered for number in self._numbers[hint]}
        return [self._rules[number] for number in numbers]


def always(match: Match) -> bool:
    return True


def if_literal(match: Match) -> bool:
    return is_literal(match["value"])


def if_random(match: Match) -> bool:
    return is_random(match["value"]) and not is_code(match["value"])


def text_before(match: Match, reach: int) -> str:
    return match.string[max(match.start() - reach, 0) : match.start()]

"""What a reply means for the items on offer. Every way of asking the user comes through here."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from learning.base.strings import fold
from learning.consent.choices import Amendment, Unclear
from learning.consent.plans import Choice, Decision, Item
from learning.consent.replies import parse_verdict
from learning.consent.rewording import is_instruction, split_edits
from learning.consent.selection import Selection, select
from learning.text.frontmatter import body_start
from learning.text.inert import as_written

# Of an item that itself takes something away, "keep it" and "retire it" can each be read both ways.
_TAKES_AWAY = re.compile(r"(?:remove|delete|retire|stop|take) ", re.IGNORECASE)
_TWO_WAY_VERB = re.compile(r"\b(?:keep|retire|retirar)\b")


@dataclass(frozen=True)
class Menu:
    items: Sequence[Item]
    amendments: Sequence[Amendment] = ()
    editable: bool = True

    @property
    def forms(self) -> str:
        """What can be said, for a message."""
        forms = ["numbers (1,3)", "a range (1-4)", '"all"', '"none"', '"skip N"']
        if self.editable:
            forms.append('"edit N: wording"')
        if fitting := [each.name for each in self.amendments if any(map(each.change, self.items))]:
            forms.append(f'"make N {"|".join(fitting)}"')
        return f"{', '.join(forms[:-1])} or {forms[-1]}"

    def read(self, reply: str) -> Choice:
        """The meaning of the whole reply. Raises `Unclear` if any word of it is left over."""
        if len(self.items) == 1:
            return self._read_of_one(reply)
        if parse_verdict(reply) == ("accept", "") and any(item.on_yes for item in self.items):
            return [Decision(item, "accept" if item.on_yes else "reject") for item in self.items]
        return self._read_list(reply)

    def read_about(self, index: int, reply: str) -> Decision:
        """A reply to one item of several that was shown by itself: yes, no, skip, an edit or "make it …"."""
        item = self.items[index]
        answer = parse_verdict(reply)
        if answer and answer[0] != "edit":
            return Decision(item, answer[0])
        if answer and answer[1] and self.editable and not is_instruction(answer[1]):
            return _edited(item, answer[1])
        if not answer and not reply.lstrip().lower().startswith("make "):
            raise Unclear("it is not a yes or a no")
        alone = replace(self, items=[item])
        return alone.read(re.sub(rf"(?i)^\s*make {index + 1} ", "make it ", reply))[0]

    def _read_of_one(self, reply: str) -> Choice:
        (item,) = self.items
        words = _without_echo(reply, item)
        answer = parse_verdict(words)
        if not answer:
            return self._read_list(re.sub(r"(?i)^\s*make it ", "make 1 ", reply))
        if answer[0] == "edit":
            return self._read_list(f"edit 1: {answer[1]}")
        verb = _TWO_WAY_VERB.search(fold(words))
        if verb and _TAKES_AWAY.match(item.title):
            raise Unclear(f'"{verb[0]}" can be read both ways for an item that takes something away')
        return [Decision(item, answer[0])]

    def _read_list(self, reply: str) -> Choice:
        edits = split_edits(reply, self._is_choice)
        if edits.wordings and not self.editable:
            raise Unclear("these items cannot be reworded")
        selection = select(edits.rest, self.items, self.amendments)
        numbers = set(range(1, len(self.items) + 1))
        named = {*edits.wordings, *(number for number, _ in selection.amended)}
        if unknown := named - numbers:
            raise Unclear(f"there is no number {min(unknown)}")
        if both := named & selection.left_out:
            raise Unclear(f"it both changes and leaves out number {min(both)}")
        takes_rest = _takes_rest(selection, has_edits=bool(edits.wordings))
        chosen = (numbers if takes_rest else selection.taken | named) - selection.left_out
        choice = []
        for number, item in enumerate(self.items, 1):
            choice.append(Decision(item, "accept" if number in chosen else "reject"))
        for number, wording in edits.wordings.items():
            choice[number - 1] = _edited(self.items[number - 1], wording)
        for number, amendment in selection.amended:
            choice[number - 1] = _amended(choice[number - 1], number, amendment)
        return choice

    def _is_choice(self, text: str) -> bool:
        try:
            return bool(select(text, self.items, self.amendments).clauses)
        except Unclear:
            return False


def _edited(item: Item, wording: str) -> Decision:
    """Words that cannot be saved just as they were typed are read back first, as they will be written."""
    start = body_start(wording)  # a whole page may have been pasted
    written = wording[:start] + as_written(wording[start:])
    changes = [item.if_edited] if item.if_edited else []
    if written.split() == wording.split():
        return Decision(item, "edit", wording, changes=tuple(changes))
    return Decision(item, "edit", written, changes=("written so that it is not read as markup", *changes))


def _without_echo(reply: str, item: Item) -> str:
    """Asked 'Retire "…"?', a user may well say "yes, retire it"."""
    verb = re.match(r'(\w+) "', item.title)
    echo = verb and re.fullmatch(rf"(\w+)\W+{verb[1]} (?:it|that)\W*", reply.strip(), re.IGNORECASE)
    return echo[1] if echo and parse_verdict(echo[1]) == ("accept", "") else reply


def _takes_rest(selection: Selection, *, has_edits: bool) -> bool:
    """Whether the items that the reply does not name are chosen."""
    said = set(selection.clauses)
    if not (said or has_edits):
        raise Unclear("it chooses nothing")
    if "none" in said and (has_edits or len(said) > 1):
        raise Unclear("it says both to save and not to")
    if {"all", "take"} <= said:
        raise Unclear("it says both all and some")
    if said & {"none", "take"}:
        return False
    return bool(said - {"make"}) or not has_edits


def _amended(decision: Decision, number: int, amendment: Amendment) -> Decision:
    changed = amendment.change(decision.item)
    if not changed:
        raise Unclear(f'"{amendment.name}" does not apply to number {number}')
    earlier = [change for change in decision.changes if change != changed.if_edited]
    return replace(decision, item=changed, changes=(*earlier, amendment.describe(changed)))

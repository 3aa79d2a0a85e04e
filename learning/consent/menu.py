"""What a reply means for the items on offer. Every way of asking the user comes through here."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from learning.base.strings import fold
from learning.consent.choices import Amendment, Reading, Unclear
from learning.consent.plans import Choice, Decision, Item
from learning.consent.replies import parse_verdict
from learning.consent.reply_words import tokens
from learning.consent.rewording import Rewordings, is_instruction, speaks_of_the_list, split_edits
from learning.consent.selection import Selection, select
from learning.text.frontmatter import body_start
from learning.text.inert import as_written

_LONGEST = 1000  # characters of a choice, new wording aside
# Of an item that itself takes something away, "remove 2" and "keep 2" can each be read both ways.
_TAKES_AWAY = re.compile(r"(?:remove|delete|retire|stop|take) ", re.IGNORECASE)
_TWO_WAY_VERB = re.compile(r"\b(?:keep|remove|delete|retire|retirar|quitar?|eliminar?|borrar?)\b")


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

    def only(self, index: int) -> Menu:
        return replace(self, items=[self.items[index]])

    def read(self, reply: str) -> Reading:
        """The meaning of the whole reply. Raises `Unclear` if any word of it is left over."""
        if len(self.items) == 1:
            reply = _without_echo(reply, self.items[0])
        answer = parse_verdict(reply)
        if answer and len(self.items) == 1:
            if answer[0] == "edit":
                return self._read_list(f"edit 1: {answer[1]}")
            self._check_verb(fold(reply), {1})
            return Reading([Decision(self.items[0], answer[0])])
        if answer == ("accept", "") and any(item.on_yes for item in self.items):
            return Reading([Decision(item, "accept" if item.on_yes else "reject") for item in self.items])
        return self._read_list(reply)

    def read_about(self, index: int, reply: str) -> Reading:
        """A reply to one item that was shown by itself. Its free words cannot be a choice of others."""
        item, answer = self.items[index], parse_verdict(reply)
        if answer and answer[0] != "edit":
            return Reading([Decision(item, answer[0])])
        if answer and answer[1] and self.editable and not is_instruction(answer[1]):
            return Reading([_edited(item, answer[1])])
        reading = self.only(index).read(reply)
        if not (reading.needs_a_yes or answer):
            raise Unclear("it is not a yes or a no")
        return reading

    def _read_list(self, reply: str) -> Reading:
        edits = split_edits(reply, self._is_choice)
        selection = self._select(edits.rest)
        for verb, numbers in selection.verbs.items():
            self._check_verb(verb, numbers or self._numbers())
        wordings = self._wordings(edits, selection)
        named = {*edits.wordings, *(number for numbers, _ in selection.amended for number in numbers)}
        if both := named & selection.left_out:
            raise Unclear(f"it both changes and leaves out number {min(both)}")
        takes_rest = _takes_rest(selection, has_edits=bool(edits.wordings))
        chosen = (self._numbers() if takes_rest else selection.taken | named) - selection.left_out
        choice = [
            Decision(item, "accept" if n in chosen else "reject") for n, item in enumerate(self.items, 1)
        ]
        for number, wording in wordings.items():
            choice[number - 1] = _edited(self.items[number - 1], wording)
        for amended, amendment in selection.amended:
            _amend(choice, amended, amendment)
        # "Yes, but edit 2: …" may mean all of them, or that one.
        yes_to_all = selection.agreed and bool(edits.wordings) and not selection.says_something
        is_guess = edits.is_guess or (yes_to_all and len(self.items) > 1)
        return Reading(choice, is_guess, by_name=not takes_rest)

    def _wordings(self, edits: Rewordings, selection: Selection) -> dict[int, str]:
        """The edits that are new text. One that is an amendment in disguise joins the selection."""
        wordings = {}
        for number, wording in edits.wordings.items():
            if number not in self._numbers():
                raise Unclear(f"there is no number {number}")
            if number not in edits.literal:
                if amendments := self._amendments_in(wording):
                    selection.amended += [(frozenset([number]), amendment) for amendment in amendments]
                    edits.is_guess = True
                    continue
                if is_instruction(wording) or speaks_of_the_list(wording):
                    raise Unclear(f"edit {number} holds an instruction, unless its wording is put in quotes")
            if not self.editable:
                raise Unclear("these items cannot be reworded")
            wordings[number] = wording
        return wordings

    def _select(self, text: str) -> Selection:
        if len(text) > _LONGEST:
            raise Unclear("it is too long for a choice")
        return select(list(tokens(text, [item.confidence for item in self.items], self.amendments)))

    def _is_choice(self, text: str) -> bool:
        try:
            selection = self._select(re.sub(r"(?i)^\s*(?:and|but|y|pero)\b", "", text))
        except Unclear:
            return False
        return selection.says_something or selection.drops_rest

    def _amendments_in(self, wording: str) -> list[Amendment]:
        try:
            selection = self._select(wording)
        except Unclear:
            return []
        if selection.taken or selection.left_out or any(numbers for numbers, _ in selection.amended):
            raise Unclear("an edit holds a choice in place of its wording")
        return [amendment for _, amendment in selection.amended]

    def _check_verb(self, words: str, numbers: set[int]) -> None:
        verb = _TWO_WAY_VERB.search(words)
        if verb and any(_TAKES_AWAY.match(self.items[number - 1].title) for number in numbers):
            raise Unclear(f'"{verb[0]}" can be read both ways for an item that takes something away')

    def _numbers(self) -> set[int]:
        return set(range(1, len(self.items) + 1))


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
    names_some = bool(selection.taken or selection.amended or has_edits)
    wants_all = selection.everything or selection.keeps_rest
    if (selection.nothing and has_edits) or (wants_all and selection.drops_rest):
        raise Unclear("it says both to save and not to")
    if wants_all:
        return True
    if selection.nothing or selection.taken or (selection.drops_rest and names_some):
        return False
    if selection.drops_rest:
        raise Unclear("it does not say which to save")
    if selection.implies_rest or (selection.agreed and (names_some or selection.left_out)):
        return True
    if not names_some:
        raise Unclear("it chooses nothing")
    return not has_edits


def _amend(choice: Choice, numbers: frozenset[int], amendment: Amendment) -> None:
    """With no numbers, as in "ask instead of deny", it is for every chosen item that has such a setting."""
    fitting = {
        index: changed
        for index, decision in enumerate(choice)
        if decision.accepted and (not numbers or index + 1 in numbers)
        if (changed := amendment.change(decision.item))
    }
    if not fitting or len(fitting) < len(numbers) < len(choice):
        unfit = (f"number {number}" for number in sorted(numbers) if number - 1 not in fitting)
        raise Unclear(f'"{amendment.name}" does not apply to {next(unfit, "any of them")}')
    for index, changed in fitting.items():
        earlier = [change for change in choice[index].changes if change != changed.if_edited]
        changes = (*earlier, amendment.describe(changed))
        choice[index] = replace(choice[index], item=changed, changes=changes)

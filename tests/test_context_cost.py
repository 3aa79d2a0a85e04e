"""What afterword adds to every conversation, as the real client sends it."""

from collections import Counter

from tests.support.fake_api import say

CHARACTERS_IN_A_TOKEN = 3.5
TRIGGERS = [
    "reflect on this",
    "save what we learned",
    "remember this for next time",
    "let's capture that",
    "make a note of this",
    "don't forget X",
    "reflexiona sobre esto",
    "guarda lo que aprendimos",
    "recuérdalo para la próxima",
    "captura esto",
    "que no se nos olvide X",
]


def lines_in(value):
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return [line for part in value for line in lines_in(part)]
    return str(value).splitlines(keepends=True)


def first_request(host):
    host.ask("Hello.", say("Hello."))
    request = host.api.turns[-1]
    return Counter(lines_in([request["system"], request["tools"], request["messages"]]))


def test_the_first_request_grows_by_under_450_tokens_and_has_every_trigger_phrase(host):
    without = first_request(host)
    host.install()
    host.set_up()
    added = "".join((first_request(host) - without).elements())
    print(f"{len(added)} characters")
    assert [phrase for phrase in TRIGGERS if phrase not in added] == []
    assert len(added) / CHARACTERS_IN_A_TOKEN < 450, added

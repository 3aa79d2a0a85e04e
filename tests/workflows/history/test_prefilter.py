"""The short cuts that the transcript reader takes for speed lose nothing."""

import json

from learning.hosts.transcript import Transcript
from learning.workflows.history.transcript_evidence import read_transcript
from tests.support.transcripts import Conversation
from tests.workflows.history.talks import mended

BLOB = '{"type":"api-request-blob","message":{"role":"user","content":"again"}}'


def test_bookkeeping_is_not_parsed_unless_a_record_is_glued_to_it(project):
    talk = Conversation(project)
    talk.user("use pnpm")
    talk.path.write_text(f"{BLOB}\n{BLOB[:40]}\n{BLOB}{talk.path.read_text()}")
    parsed = []
    reader = Transcript(talk.path)
    reader.parse = parsed.append
    assert [event.text for event in reader] == ["use pnpm"]
    assert (len(parsed), reader.records, reader.skipped_lines) == (2, 3, 1)
    assert reader.offset == talk.path.stat().st_size


def test_a_turn_that_is_glued_to_a_reply_is_found_however_the_json_is_spaced(project):
    talk = mended(project, "pytest", "No module named shop", "uv run pytest")
    talk.assistant('The record has "type":"user" in it.')
    talk.assistant("Done.")
    talk.user("no, use pnpm")
    records = map(json.loads, talk.path.read_text().splitlines())
    for separators in ((",", ":"), (", ", ": ")):
        lines = [json.dumps({"parentUuid": None, **record}, separators=separators) for record in records]
        records = map(json.loads, lines)
        talk.path.write_text("\n".join(lines[:-1]) + lines[-1] + "\n")  # the turn is glued to a reply
        skimmed, full = (read_transcript(str(talk.path), context).evidence for context in (False, True))
        assert [found.kind for found in skimmed] == ["failure", "error-fix", "correction"]
        assert [found._replace(before="") for found in full] == list(skimmed)

"""The short cuts that the transcript reader takes for speed lose nothing."""

from learning.host.transcript import Transcript
from tests.support.transcripts import Conversation

BLOB = '{"type":"api-request-blob","message":{"role":"user","content":"again"}}'


def test_bookkeeping_is_not_parsed_unless_a_record_is_glued_to_it(project):
    talk = Conversation(project)
    talk.user("use pnpm")
    talk.path.write_text(f"{BLOB}\n{BLOB[:40]}\n{BLOB}{talk.path.read_text()}")
    parsed = []
    reader = Transcript(talk.path, loads=parsed.append)
    assert [event.text for event in reader] == ["use pnpm"]
    assert (len(parsed), reader.records, reader.skipped_lines) == (2, 3, 1)
    assert reader.offset == talk.path.stat().st_size

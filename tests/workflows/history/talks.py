"""Short conversations, each with the `ref` of the one thing that happens in it."""

from tests.support.transcripts import Conversation


def said(folder, text, **options):
    talk = Conversation(folder, **options)
    talk.user("Add a page.")
    talk.assistant("Done.")
    talk.ref = talk.user(text)
    return talk


def asked_for(folder, text, command, **options):
    talk = said(folder, text, **options)
    talk.bash(command)
    return talk


def mended(folder, failed, error, fix, **options):
    talk = Conversation(folder, **options)
    talk.ref = talk.bash(failed, error, failed=True)
    talk.fix = talk.bash(fix)
    return talk

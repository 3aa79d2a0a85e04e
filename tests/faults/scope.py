"""Which jobs a kind of fault can reach. A test asserts that each job it is given has a file to strike.

When that fails for a new job, give the job such a file, or name it here.
"""

from tests.faults.jobs import COMMANDS, EVERYTHING, WRITERS

_READ_ONLY_TRANSCRIPTS_OR_OUR_STATE = (
    *("dismiss_markers", "apply_rule", "hooks_off", "read digest", "read markers", "log"),
    *("before_tool", "after_failure", "after_fix", "stop"),
)
_STAY_OUT_OF_THE_REPOSITORY = (
    *("apply_review", "apply_prose", "prose_register", "prose_import", "prose_rules", "issue"),
    *("setup", "setup_remove", "guard_off", "config"),
)


def _without(table, *names):
    assert set(names) <= set(EVERYTHING), set(names) - set(EVERYTHING)
    return [name for name in table if name not in names]


# `seal` reads only its draft, and drafts have a test of their own.
READ_A_PAGE_OR_RECORD = _without(EVERYTHING, *_READ_ONLY_TRANSCRIPTS_OR_OUR_STATE, "seal")

# An undo and a diff go by bytes, and nobody edits a bundle or a sealed verdict.
READ_WHAT_PEOPLE_EDIT = _without(
    COMMANDS, *_READ_ONLY_TRANSCRIPTS_OR_OUR_STATE, "undo", "diff", "issue", "verdicts_write"
)

READ_THE_REPOSITORY = _without(
    EVERYTHING, *_READ_ONLY_TRANSCRIPTS_OR_OUR_STATE, *_STAY_OUT_OF_THE_REPOSITORY, "seal", "report_html"
)

WRITE_TO_THE_REPOSITORY = _without(
    WRITERS,
    *_STAY_OUT_OF_THE_REPOSITORY,
    *("propose", "dismiss_markers", "prose_post_review", "prose_post_fixes", "evidence"),
    *("trust", "trust_revoke", "hooks_off"),
)

"""What the writer sees of their progress, the revisions that they ask for, and rules that get stronger."""

import pytest

from learning.outcomes.writing import PieceEffort, Voice
from learning.workflows.prose.diff.prose_edits import find_edits
from tests.support.secrets import leaks, leaks_under, planted
from tests.support.transcripts import Conversation
from tests.workflows.prose.story import DRAFT, EDITED, FLAT, HEDGES, SOFTENERS, VERBS, pattern, report

CHECK = "Have the reviewer check: Drops softeners"


def figures(afterword):
    return [(p["piece"], p["edits"], p["asked"]) for p in afterword("report", "--json").json["prose"]]


def titles(proposed):
    return [candidate["title"] for candidate in proposed.json["candidates"]]


def broken(name="States opinions flatly", rule=FLAT, **more):
    return report(reinforce=[pattern(name, *HEDGES, old_text=rule, **more)])


@pytest.fixture
def piece(reviewed):
    """Write another piece, and edit it as the first was edited."""

    def write(name):
        path = reviewed(f"{name}.md", DRAFT.replace("Bread", name))
        path.write_text(EDITED.replace("Bread", name))
        return path

    return write


@pytest.fixture
def adopted(edited, propose, decide):
    return decide(propose(report(apply=[SOFTENERS])), "approve")


@pytest.fixture
def talk(project):
    """A conversation in which Claude has written post.md."""
    talk = Conversation(project)
    talk.user("Write a post about bread.")
    talk.call("Write", {"file_path": str(project / "post.md"), "content": DRAFT})
    (project / "post.md").write_text(DRAFT)
    return talk


def revise(talk, project, old, new):
    path = project / "post.md"
    before = path.read_text()
    edit = {"file_path": str(path), "old_string": old, "new_string": new}
    talk.call("Edit", edit, toolUseResult={"originalFile": before})
    path.write_text(before.replace(old, new))


def asked(afterword):
    found = afterword("prose", "diff", "post.md", "--json").json["asked"]
    return [(edit["request"], edit["before"], edit["after"]) for edit in found]


def test_a_run_ends_with_this_piece_beside_the_earlier_ones(afterword, adopted, piece, propose):
    assert "This piece: 10.3 edits for each 100 words (6 edits in 58 words" in adopted.out
    piece("rye")
    shown = propose(report(), flags=()).out.partition("This piece")[2]
    assert shown.index("post") < shown.index("adopted: Drops softeners") < shown.index("rye")
    assert "Too early for a trend" in shown and "not applied by hand in 1 later piece" in shown
    assert afterword("report", "--json").json["prose"][1]["words"] == 58


def test_a_piece_that_needed_no_edit_counts_once_and_can_still_be_edited(afterword, reviewed, propose):
    path = reviewed()
    for _ in range(2):
        done = afterword("prose", "prepare")
        assert done.code == 0 and "needed no edit" in done.out and "This piece: 0.0 edits" in done.out
    assert figures(afterword) == [("post", 0, 0)]
    path.write_text(EDITED)
    propose(report())
    assert figures(afterword) == [("post", 6, 0)]


def test_what_an_editor_does_to_marks_is_no_edit():
    assert find_edits("It's \"done\", they'd say... 'Fine.'", "It’s “done”, they’d say… ‘Fine.’") == []
    (edit,) = find_edits("It's good.", "It’s bad.")
    assert (edit.before, edit.after) == ("good", "bad")


@pytest.mark.parametrize(
    ("edits", "asks", "replaced", "claim"),
    [
        ([9, 7, 5, 3, 1], 0, 0, "Too early"),
        ([9, 7, 8, 4, 2, 0], 0, 0, "gone down"),
        ([1, 2, 4, 3, 6, 9], 0, 0, "gone up"),
        ([30, 5, 6, 4, 7, 5], 0, 0, "No clear trend"),
        ([4] * 6, 0, 0, "No clear trend"),
        ([0] * 6, 0, 0, "None of these"),
        ([9, 8, 7, 6, 5, 4], 1, 0, "No clear trend"),
        ([9, 8, 7, 6, 5, 4], 0, 15, "fewer over 6 pieces, but larger"),
        ([4] * 6, 0, 15, "but you change more of each draft"),
    ],
)
def test_a_trend_is_claimed_only_on_evidence(edits, asks, replaced, claim):
    pieces = [PieceEffort("a.md", n, 100, each, asks * n, replaced * n) for n, each in enumerate(edits)]
    assert claim in Voice("personal", pieces, []).trend()


def test_a_rule_broken_in_two_later_pieces_is_offered_as_a_check(afterword, adopted, piece, propose, decide):
    piece("rye")
    assert titles(propose(broken())) == []
    piece("spelt")
    proposed = propose(broken("Is blunt"))
    assert titles(proposed) == [CHECK]
    done = decide(proposed, "approve")
    assert (
        "Drops softeners: still applied by hand, in 2 of 2 later pieces; the reviewer checks it" in done.out
    )
    hard_fails = afterword("prose", "rules").out.partition("## Hard fails")[2].partition("## Advisories")[0]
    assert "In the register personal, anything that goes against this rule, listed under" in hard_fails
    assert "States an opinion" in hard_fails
    assert [rule["title"] for rule in afterword("report", "--json").json["prose_rules"]] == [
        "Drops softeners"
    ]
    assert "checks it from the next piece on" in done.out
    piece("oat")
    assert titles(propose(broken())) == []
    assert "with 1 miss in 1 piece." in afterword("report").out


@pytest.mark.parametrize(("answer", "again"), [("reject", []), ("skip", [CHECK])])
def test_a_rejected_check_is_not_offered_again(adopted, piece, propose, decide, answer, again):
    piece("rye")
    propose(broken())
    piece("spelt")
    decide(propose(broken()), answer)
    piece("oat")
    assert titles(propose(broken())) == again


def test_a_piece_written_before_the_rule_is_not_held_against_it(afterword, piece, propose, decide):
    first, *others = [piece(name) for name in ("rye", "spelt", "oat")]
    decide(propose(report(apply=[SOFTENERS]), first), "approve")
    assert [titles(propose(broken(), path)) for path in others] == [[], []]
    assert "Drops softeners: no piece since it was adopted" in afterword("report").out


def test_a_shipped_rule_keeps_its_first_name(piece, propose):
    piece("rye")
    propose(broken("Hedges once", "Hedge once, at the claim", target="rules/writing.md"))
    piece("spelt")
    proposed = propose(broken("Fewer hedges", "say what the doubt is", target="rules/writing.md"))
    assert titles(proposed) == ["Have the reviewer check: Hedges once"]


def test_a_rule_that_is_not_there_cannot_be_reinforced(edited, propose):
    assert "its old_text is not in registers/personal.md" in propose(broken()).err


@pytest.mark.parametrize(("now", "is_listed"), [("- States each opinion flatly.", True), ("", False)])
def test_a_rule_is_listed_until_the_writer_deletes_it(afterword, adopted, data, now, is_listed):
    register = data / "registers" / "personal.md"
    register.write_text(register.read_text().replace(FLAT, now))
    assert ("Drops softeners" in afterword("report").out) == is_listed


def test_the_page_has_the_curve_and_keeps_text_as_text(afterword, edited, propose, decide, project):
    decide(propose(report(apply=[{**VERBS, "pattern": "Cuts <b>long</b> verbs"}])), "approve")
    afterword("report", "--html", "page.html")
    page = (project / "page.html").read_text()
    assert ">10.3<" in page and "Adopted: Cuts &lt;b&gt;long" in page and "<b>long" not in page


def test_a_damaged_record_costs_the_report_only_the_writing(afterword, adopted, data):
    (data / "learning" / "analysed.json").write_text("{")
    done = afterword("report")
    assert done.code == 0 and "Your writing is left out" in done.out


def test_a_requested_revision_is_evidence_and_is_marked(afterword, talk, project, propose):
    talk.user("Too timid.")
    for old, new in HEDGES:
        revise(talk, project, old, new)
    shown = propose(report(apply=[SOFTENERS]), "post.md", flags=()).out
    assert '"Sourdough", when you asked "Too timid."' in shown and "1 instance so far" in shown
    assert figures(afterword) == [("post", 0, 3)]


def test_the_review_gates_fixes_were_not_asked_for(afterword, talk, project):
    revise(talk, project, "hot oven", "very hot oven")
    talk.bash("afterword prose snapshot post-review post.md")
    talk.user("Accept 1, and no summary.")
    revise(talk, project, "utilise", "use")
    talk.bash("afterword prose snapshot post-fixes post.md --accepted 1")
    afterword("prose", "snapshot", "post-review", "post.md")
    revise(talk, project, "In summary, bread is a journey.", "")
    assert asked(afterword) == [("Accept 1, and no summary.", "In summary, bread is a journey.", "")]
    assert afterword("prose", "diff", "--json").json["edits"] == []


def test_hand_edits_before_a_request_stay_hand_edits(afterword, talk, project):
    (project / "post.md").write_text(DRAFT.replace("two days", "ages"))
    talk.user("Plainer.")
    revise(talk, project, "utilise", "use")
    assert asked(afterword) == [("Plainer.", "utilise", "use")]
    assert [edit["after"] for edit in afterword("prose", "diff", "post.md", "--json").json["edits"]] == [
        "ages"
    ]


def test_another_piece_in_the_same_file_is_no_revision(afterword, talk, project):
    talk.user("Now one on cats.")
    talk.call("Write", {"file_path": str(project / "post.md"), "content": "Cats purr all day."})
    (project / "post.md").write_text("Cats purr all day.")
    assert asked(afterword) == []


def test_a_piece_revised_after_it_was_counted_is_still_one_piece(afterword, talk, project, propose):
    afterword("prose", "prepare", "post.md")
    talk.user("Plainer.")
    revise(talk, project, "utilise", "use")
    propose(report(), "post.md")
    assert figures(afterword) == [("post", 0, 1)]


def test_a_secret_in_a_request_is_neither_stored_nor_printed(afterword, talk, project, propose, home):
    talk.user(f"Plainer. {planted()}")
    revise(talk, project, "utilise", "use")
    done = propose(report(hold=[pattern("Plain", ("utilise", "use"))]), "post.md", flags=())
    assert "when you asked" in done.out and leaks(done.out) == []
    assert leaks_under(home / ".afterword") == {}


DASH = "- A dash where a comma or a full stop would do."


def test_a_heavy_rewrite_shows_as_heavy_though_it_is_few_edits():
    pieces = [PieceEffort("light.md", 0, 100, 8, 0, 10), PieceEffort("heavy.md", 1, 100, 2, 0, 75)]
    _, light, heavy, _ = Voice("personal", pieces, []).lines()
    assert heavy.count("█") < light.count("█") and heavy.count("▒") > light.count("▒")
    assert "75%" in heavy


def test_a_check_keeps_the_heading_that_gives_it_its_sense_and_names_the_pieces(piece, propose):
    for name in ("rye", "spelt"):
        piece(name)
        shown = propose(broken("Cuts dashes", DASH, target="rules/writing.md"), flags=()).out
    assert 'this rule, listed under "Habits to leave out": A dash' in shown
    assert "yourself in rye.md, and in this piece" in shown


def test_a_rule_that_only_lifts_a_ban_is_not_broken_until_one_asks_for_it(afterword, piece, propose, decide):
    allowed = f"{DASH[:-1]}, unless it opens an aside."
    dashes = pattern("Adds dashes", *HEDGES, target="rules/writing.md")
    piece("rye")
    lifted = {**dashes, "old_text": DASH, "new_text": allowed, "permits": True}
    decide(propose(report(contradictions=[lifted])), "approve")
    for name in ("spelt", "oat"):
        piece(name)
        shown = propose(report(reinforce=[{**dashes, "old_text": allowed}]), flags=()).out
    assert "Have the reviewer" not in shown and "Watched for in later pieces: Adds dashes" in shown
    assert "Adds dashes: it only allows something" in afterword("report").out
    piece("corn")
    asked_for = {**dashes, "old_text": allowed, "new_text": "- Commas around an aside that takes dashes."}
    assert "Adds dashes: no piece since" in decide(propose(report(apply=[asked_for])), "approve").out


def test_a_held_pattern_that_a_rule_covers_is_watched_no_longer_and_its_pieces_count(piece, propose):
    piece("rye")
    propose(report(hold=[pattern("Hedges once", *HEDGES, target="rules/writing.md")]))
    piece("spelt")
    shown = propose(
        broken("Hedges once", "Hedge once, at the claim", target="rules/writing.md"), flags=()
    ).out
    assert "Watched for" not in shown and "Forgotten" not in shown
    assert "Hedges once: still applied by hand, in 2 of 2 pieces" in shown


def test_two_quotes_from_one_edit_are_said_to_count_once(edited, propose):
    shown = propose(report(hold=[pattern("Blunt", HEDGES[0], ("I rather think", ""))]), flags=()).out
    assert "and 1 more; an edit or a request is one instance, so this is 1" in shown


def test_a_writer_with_no_lessons_reads_only_of_writing(afterword, adopted, project):
    assert afterword("report").out.startswith("Edits for each 100 words")
    assert afterword("report", "--html", "page.html").out.startswith("Wrote")
    page = (project / "page.html").read_text()
    assert "no lessons yet" not in page and "blocked call" not in page
    assert ">rule 1<" in page and 'class="changed" x=' in page

import pytest
from hypothesis import given
from hypothesis import strategies as st

from learning.base.errors import AfterwordError
from learning.workflows.prose.accumulator import Instance, PatternSeen, read_accumulator, update

FIRST = Instance("very good", "good", "It was very good.", "2026-04-10")
SECOND = Instance("very old", "old", "A very old dog.", "2026-04-11")
ONE_HELD = """\
# Accumulator

staleness_threshold: 5

## Observations

### Cuts intensifiers
- **Target:** registers/personal.md
- **Category:** cut
- **Sessions seen:** 1
- **Sessions since last seen:** 0
- **Status:** hold
- **Instances:**

| # | Before | After | Context | Session |
|---|---|---|---|---|
| 1 | very good | good | It was very good. | 2026-04-10 |

---
"""


def seen(*instances, name="Cuts intensifiers", outcome="hold"):
    return PatternSeen(name, "registers/personal.md", "cut", instances, outcome)


def only(text):
    (observation,) = read_accumulator(text).observations
    return observation


def test_a_new_hold_is_written_in_the_documented_format():
    assert update("", [seen(FIRST)]) == ONE_HELD


@pytest.mark.parametrize("name", ["Cuts intensifiers", "cut the Intensifier", "**Cuts-intensifiers**"])
def test_a_match_counts_a_session_and_appends_its_instances(name):
    observation = only(update(update(ONE_HELD, []), [seen(SECOND, name=name)]))
    assert (observation.seen, observation.since, observation.instances) == (2, 0, [FIRST, SECOND])


def test_a_pattern_and_its_opposite_stay_apart():
    text = update("", [seen(FIRST, name="Dashes for commas")])
    assert len(read_accumulator(update(text, [seen(FIRST, name="Commas for dashes")])).observations) == 2


@pytest.mark.parametrize("threshold", [0, 1, 5, 12])
def test_an_observation_expires_only_past_the_threshold(threshold):
    text = ONE_HELD.replace("threshold: 5", f"threshold: {threshold}")
    for since in range(1, threshold + 1):
        text = update(text, [])
        assert only(text).since == since
    assert update(text, []) == f"# Accumulator\n\nstaleness_threshold: {threshold}\n\n## Observations\n"


def test_an_approved_observation_is_removed():
    assert "intensifiers" not in update(ONE_HELD, [seen(SECOND, outcome="graduated")])


@pytest.mark.parametrize("start", ["", ONE_HELD])
def test_a_rejected_observation_stays_rejected_and_cannot_graduate(start):
    text = update(update(start, [seen(SECOND, outcome="rejected")]), [seen(FIRST)])
    assert "- **Status:** rejected\n" in text
    with pytest.raises(AfterwordError, match="rejected earlier"):
        update(text, [seen(FIRST, outcome="graduated")])


def test_the_same_piece_again_adds_no_session_and_ages_nothing():
    assert update(ONE_HELD, [seen(FIRST)], counted=["Cuts intensifiers"]) == ONE_HELD
    assert update(ONE_HELD, [], counted=[]) == ONE_HELD
    observation = only(update(ONE_HELD, [seen(SECOND)], counted=["Cuts intensifiers"]))
    assert (observation.seen, observation.instances) == (1, [FIRST, SECOND])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("- **Sessions seen:** 1", "* **Sessions Seen**: 1 (I agree)"),
        ("- **Sessions seen:** 1", "Sessions seen: **1**"),
        ("- **Status:** hold", "- **Status:** Hold\n- **My note:** only in essays"),
        ("\n---\n", "\nA note right above the rule\n---\n"),
        ("- **Sessions seen:** 1", "-\xa0**Sessions\xa0seen:**\xa01"),
        ("\n---\n", "\n"),
        ("|---|---|---|---|---|", "| :-- | --- | --- | --- | --: |"),
        ("staleness_threshold: 5", "**Staleness threshold:** 5  <!-- pieces -->"),
        ("## Observations", "## Protected\n\n### Mine\n- **Status:** hold\n\n## observations"),
        ("\n---\n", "\n---\n\n## Longitudinal guidance\n\n```\n### Example\n```"),
    ],
)
def test_hand_edits_are_read_and_kept(old, new):
    updated = update(ONE_HELD.replace(old, new), [seen(SECOND)])
    clean = update(ONE_HELD, [seen(SECOND)])
    bumped = (old.replace("1", "2"), new.replace("1", "2"))
    assert updated == clean.replace(*bumped)


def test_missing_parts_are_added():
    observation = only(update("### Cuts intensifiers\n- Status: hold", [seen(FIRST)]))
    assert (observation.seen, observation.since, observation.instances) == (2, 0, [FIRST])


def test_reordered_columns_are_followed():
    text = "### Cuts intensifiers\n- Status: hold\n\n| After | Before |\n|-|-|\n| good | very good |\n"
    assert update(text, [seen(SECOND)]).endswith("| good | very good |\n| old | very old |\n")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("threshold: 5", "threshold: five", 'line 3: staleness_threshold is "five"'),
        ("threshold: 5", "threshold: -1", "line 3"),
        ("threshold: 5", "threshold: 2.5", "line 3"),
        ("**Sessions seen:** 1", "**Sessions seen:** some", 'line 10: Sessions seen is "some"'),
        ("\n---\n", "\n```\n", "never closes"),
    ],
)
def test_what_cannot_be_read_is_refused(old, new, message):
    with pytest.raises(AfterwordError, match=message):
        update(ONE_HELD.replace(old, new), [seen(FIRST, name="Another")])


AWKWARD = [
    "|",
    "\\",
    "\n",
    "\r",
    "### H",
    "\n## H\n",
    "---",
    "```",
    "<br>",
    "&amp;",
    "&#10;",
    "<!--",
    " ",
    "\u2028",
]
quotes = st.lists(st.sampled_from(AWKWARD) | st.text(max_size=4), max_size=6).map("".join)
instances = st.lists(
    st.builds(Instance, quotes, quotes, quotes, st.just("2026-04-10")), min_size=1, max_size=3
)


@given(instances, instances, quotes)
def test_any_quote_survives_a_round_trip(first, second, name):
    name = f"Name {name} end"
    text = update(update("", [seen(*first, name=name)]), [seen(*second, name=name)])
    observation = only(text.encode().decode())
    assert (observation.name, observation.instances) == (name, first + second)


sessions = st.lists(
    st.dictionaries(
        st.sampled_from(["One", "Two", "Three"]), st.sampled_from(["hold", "rejected", "graduated"])
    ),
    max_size=10,
)


@given(sessions, st.integers(0, 3))
def test_any_history_follows_the_six_rules_and_keeps_the_rest(history, threshold):
    head = f"# Mine\n\nstaleness_threshold: {threshold}\n\nA note.\n\n## Observations\n"
    tail = "\n## Unknown\n\n### Kept\n- **Sessions since last seen:** 99\n"
    text, expected = head + tail, {}
    for session in history:
        rejected = {name for name, state in expected.items() if state[2]}
        session = {name: "hold" if name in rejected else outcome for name, outcome in session.items()}
        text = update(text, [seen(FIRST, name=name, outcome=outcome) for name, outcome in session.items()])
        expected = {name: (n, since + 1, no) for name, (n, since, no) in expected.items()}
        for name, outcome in session.items():
            expected[name] = (expected.get(name, (0,))[0] + 1, 0, name in rejected or outcome == "rejected")
        expected = {n: s for n, s in expected.items() if s[1] <= threshold and session.get(n) != "graduated"}

        found = read_accumulator(text).observations
        assert {o.name: (o.seen, o.since, o.rejected) for o in found} == expected
        assert all(len(o.instances) == o.seen for o in found)
        assert text.startswith(head) and text.endswith(tail) and "\n\n\n" not in text

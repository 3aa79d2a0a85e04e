import pytest
from hypothesis import given
from hypothesis import strategies as st

from learning.workflows.verdicts.clusters import cluster
from learning.workflows.verdicts.verdict_format import VerdictFinding
from tests.support.verdicts import finding

ONE, OTHER = "The cache is never emptied.", "Passwords reach a log."
RETRY = "The retry loop in the uploader has no upper limit."


@pytest.mark.parametrize(
    ("first", "second", "bases"),
    [
        (finding(ONE, kind="Missing test"), finding(OTHER, kind="missing-test"), {"class"}),
        (finding(ONE, "r1.cache-stale"), finding(OTHER, "r2b.cache-stale"), {"id"}),
        (finding(ONE, "cart.stale_cache"), finding(OTHER, "F3-cache-stale"), {"id"}),
        (finding(ONE, "r1.flaky"), finding(OTHER, "r2.flaky"), {"id"}),
        (finding(RETRY), finding("Uploader retries have no limit"), {"wording"}),
        (finding("Gate failed"), finding("gate failed."), {"wording"}),
        (finding(ONE, "f1"), finding(OTHER, "f1"), None),
        (finding(ONE, "finding-2"), finding(OTHER, "finding-2"), None),
        (finding(ONE, "security-1"), finding(OTHER, "security-1"), None),
        (finding(RETRY, kind="hang"), finding(RETRY, kind="cost"), None),
        (finding(RETRY), finding("The uploader ignores the proxy setting."), None),
    ],
)
def test_what_makes_two_findings_one(first, second, bases):
    clusters = cluster([VerdictFinding.model_validate(first), VerdictFinding.model_validate(second)])
    assert [found.bases for found in clusters] == ([bases] if bases else [set(), set()])


def test_wording_does_not_drift():
    words = [f"word{number}" for number in range(30)]
    findings = [VerdictFinding.model_validate(finding(" ".join(words[at : at + 6]))) for at in range(20)]
    assert max(len(found.members) for found in cluster(findings)) == 3


words = st.lists(st.sampled_from(["cache", "stale", "retry", "limit", "r1", "the"]), min_size=1, max_size=5)
phrases = words.map("-".join)


@given(st.lists(st.builds(finding, phrases, phrases, st.none() | phrases), max_size=12))
def test_clusters_are_a_partition_that_keeps_a_class_whole(findings):
    clusters = cluster([VerdictFinding.model_validate(each) for each in findings])
    assert sorted(index for found in clusters for index in found.members) == list(range(len(findings)))
    homes = {(findings[i].get("class"), n) for n, found in enumerate(clusters) for i in found.members}
    classes = [kind for kind, _ in homes if kind]
    assert len(classes) == len(set(classes))

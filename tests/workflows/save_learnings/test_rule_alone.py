"""/rule is the user's own request, so it says nothing of /save-learnings."""

import pytest

from learning.consent.forms import whole_list
from learning.consent.plans import load_plan


@pytest.mark.parametrize(("reply", "said"), [("none", "declined"), ("all", "written to")])
def test_it_never_names_another_command(afterword, project, tmp_path, reply, said):
    draft = tmp_path / "rule.yaml"
    draft.write_text(
        "name: short-subjects\nrule: Always keep commit subjects short.\napply-when: Committing.\n"
    )
    plan = afterword("rule", str(draft), "--json").json["plan"]
    done = afterword("apply", plan, "--select", reply).out
    assert said in done
    assert "/save-learnings" not in whole_list(load_plan(plan)) + done

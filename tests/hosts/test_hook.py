import json

import pytest

from learning.hosts.hook import MAX_CONTEXT, HookCall


def test_what_the_steps_say_is_one_reply():
    call = HookCall("PreToolUse", {})
    call.decide("ask", "maybe")
    call.decide("deny", "never")
    call.tell_model("one")
    call.tell_model("two")
    call.tell_user("three")
    assert json.loads(call.reply()) == {
        "hookSpecificOutput": {
            "hookEventName": "PreToolUse",
            "permissionDecision": "deny",
            "permissionDecisionReason": "never",
            "additionalContext": "one\ntwo",
        },
        "systemMessage": "three",
    }


@pytest.mark.parametrize("character", ["a", "ñ", "😀"])
def test_context_stays_within_the_clients_cap(character):
    call = HookCall("SessionStart", {})
    call.tell_model(character * 6000)
    call.tell_model(character * 6000)
    context = json.loads(call.reply())["hookSpecificOutput"]["additionalContext"]
    assert MAX_CONTEXT - 2 <= len(context.encode("utf-16-le")) // 2 <= MAX_CONTEXT


def test_stop_never_forces_a_model_turn():
    call = HookCall("Stop", {})
    call.tell_model("go on")
    assert call.reply() == ""


def test_a_hook_cannot_grant_a_permission():
    with pytest.raises(ValueError, match="allow"):
        HookCall("PreToolUse", {}).decide("allow", "trust me")

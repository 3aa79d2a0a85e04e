"""Play the client and the model between a command's output and the user's answer in the picker."""

import json

from learning.hooks import picking
from learning.hosts.hook import HookCall


def stand_in_from(output, language="en"):
    """The arguments with which a command tells the model to call the picker."""
    arguments = json.JSONDecoder().raw_decode(output.partition("AskUserQuestion with ")[2])[0]
    arguments["questions"][0]["header"] = language
    return arguments


def hook_reply(step, event, tool, arguments, **payload):
    call = HookCall(event, {"session_id": "s", "tool_name": tool, "tool_input": arguments, **payload})
    step(call)
    return call.reply_fields()


def open_picker(talk, output, language="en", asked=None):
    """Run both hooks. Returns what the model asked, and the questions that the user sees."""
    ran = hook_reply(picking.show_notice, "PostToolUse", "Bash", {}, tool_response={"stdout": output})
    if ran:
        notice = {"type": "hook_system_message", "hookEvent": "PostToolUse", "content": ran["systemMessage"]}
        talk.record("attachment", attachment=notice)
    asked = asked or stand_in_from(output, language)
    filled = hook_reply(picking.fill_in, "PreToolUse", "AskUserQuestion", asked)
    return asked, filled["hookSpecificOutput"]["updatedInput"]["questions"]


def pick(talk, output, *answers, language="en", asked=None, details=None, **fields):
    """Answer each question in turn; "" leaves one blank. Returns the questions."""
    asked, questions = open_picker(talk, output, language, asked)
    given = {question["question"]: answer for question, answer in zip(questions, answers) if answer}
    result = {"questions": questions, "answers": given, **(details or {})}
    talk.call("AskUserQuestion", asked, "Answered.", toolUseResult=result, **fields)
    return questions

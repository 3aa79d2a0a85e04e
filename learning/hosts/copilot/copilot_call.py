"""A hook call from Copilot. It has Claude Code's event names, but its own arguments, results and replies."""

from __future__ import annotations

import os
import re
import shlex
from functools import cached_property

from learning.base.store import dump_json, read_json
from learning.hosts.copilot import TITLE
from learning.hosts.copilot.copilot_tools import POLLS, fingerprint, shell_output, translated
from learning.hosts.copilot.session_files import copilot_home, latest, transcript_of, wait_for_hook
from learning.hosts.events import Kind, ToolCall
from learning.hosts.hook import UNKNOWN_OUTCOME, HookCall
from learning.hosts.loose_json import Json, field, string, table
from learning.hosts.tools import mcp_name
from learning.hosts.typed import SENT_BACK

# A subagent's task and its end come as a prompt and a stop of a conversation of its own.
_OF_A_SUBAGENT = {"UserPromptSubmit": "SubagentStart", "Stop": "SubagentStop"}
_INVOKED = re.compile(r'The user explicitly invoked the "(/[^"\s]+)" skill')
_BUILT_IN_SERVER = "github-mcp-server"
_WHILE_IT_RAN = 8 * 1024 * 1024  # bytes of transcript in which to look for the start of a slow command


class CopilotCall(HookCall):
    host_title = TITLE
    refusal_signs = (b"denied-interactively-by-user", b'{"type":"abort"')
    loads_memory = False

    def __init__(self, event: str, payload: Json) -> None:
        tool, arguments = translated(string(payload.get("tool_name")), payload.get("tool_input"))
        if "-" in tool:  # none of its own tools has one
            tool = _mcp_tool(tool, string(payload.get("cwd")))
        session = string(payload.get("parent_agent_id")) or payload["session_id"]
        ours = {
            "session_id": session,
            "transcript_path": payload.get("transcript_path") or transcript_of(session),
            "source": "startup" if payload.get("source") == "new" else payload.get("source"),
            "tool_name": tool,
            "tool_input": arguments,
            "tool_use_id": fingerprint(arguments) if tool else "",
        }
        super().__init__(event, {**payload, **ours})
        if self.agent_id:
            self.event = _OF_A_SUBAGENT.get(event, event)
        if event == "PostToolUse" and (tool in POLLS or self.tool_use.kind is Kind.SHELL):
            self._find_outcome(string(field(payload.get("tool_result"), "text_result_for_llm")))
        if self._loads_our_skill() or "afterword: command not found" in self.error:
            self._say_where_the_command_is()

    @property
    def save_command(self) -> str:
        return "/afterword:aprende"

    @cached_property
    def prompt(self) -> str:
        sent = self._text("prompt")
        if invoked := _INVOKED.match(sent):  # the skill's whole page follows
            return invoked[1]
        for hook in latest(self.transcript, "hook.end")[-2:]:
            if sent == table(table(hook, "data"), "output").get("reason"):
                return ""  # another plugin has sent the agent back
        return super().prompt

    @property
    def last_reply(self) -> str:
        if self.event != "Stop" or not wait_for_hook(self.transcript, self._text("timestamp")):
            return ""
        for message in reversed(latest(self.transcript, "assistant.message")):
            if not message.get("agentId"):
                return string(table(message, "data").get("content"))
        return ""

    @property
    def is_sandboxed(self) -> bool:
        """Only a command's record says that it was not, and that holds until Copilot is started again."""
        if not wait_for_hook(self.transcript, self._text("timestamp")):
            return True
        for record in reversed(latest(self.transcript, "tool.execution_complete", "session.resume")):
            facts = table(table(table(record, "data"), "toolTelemetry"), "properties")
            if record.get("type") == "session.resume":
                break
            if "sandboxApplied" in facts and facts.get("sandboxOptOutRequested") == "false":
                return bool(facts["sandboxApplied"] != "false")
        return True

    def reply(self) -> str:
        """Copilot shows no `systemMessage`, but it does show the lines of progress that come first."""
        fields = self.reply_fields()
        replies = []
        if message := fields.pop("systemMessage", ""):
            replies.append({"type": "progress", "message": message})
        if fields:
            replies.append(fields)
        return "\n".join(map(dump_json, replies))

    def reply_fields(self) -> Json:
        fields = super().reply_fields()
        specific = table(fields, "hookSpecificOutput")
        if "additionalContext" in specific and self.event != "PreToolUse":
            fields["additionalContext"] = fields.pop("hookSpecificOutput")["additionalContext"]
        if "updatedInput" in specific and self.tool_use.kind is Kind.AGENT:
            del specific["updatedInput"]["subagent_type"]
        if "reason" in fields:  # it comes back as a prompt, which must not be taken for the user's
            fields["reason"] = f"{SENT_BACK}\n{fields['reason']}"
        return fields

    def _find_outcome(self, result: str) -> None:
        output = shell_output(result)
        is_known = output.code is not None
        if is_known and self.tool_use.tool in POLLS:
            is_known = self._become_command(output.shell)
        if not is_known:
            self.event = UNKNOWN_OUTCOME
        elif output.code:
            self.event = "PostToolUseFailure"
            self.error = output.error
        else:
            self._payload["tool_response"] = {"stdout": output.text}

    def _become_command(self, shell: str) -> bool:
        """Stand for the slow command whose end this poll has seen, unless files were edited meanwhile."""
        from learning.hosts.copilot.copilot_reader import CopilotReader

        wait_for_hook(self.transcript, self._text("timestamp"))
        reader = CopilotReader()
        kinds = ("tool.execution_start", "tool.execution_complete")
        for record in latest(self.transcript, *kinds, size=_WHILE_IT_RAN):
            if any(isinstance(event, ToolCall) and event.edits_files for event in reader.read(record)):
                reader.running.clear()
        command = reader.running.get(shell)
        if not command:
            return False
        self._payload.update(tool_name=command.tool, tool_input=command.input)
        self.call_id = fingerprint(command.input)
        del self.tool_use
        return True

    def _loads_our_skill(self) -> bool:
        if self.event == "UserPromptSubmit":
            return self.prompt.startswith("/afterword:")
        if self.event == "PostToolUse" and (skill := self.tool_use.skill.removeprefix("afterword:")):
            return os.path.isdir(os.path.join(self.plugin_root, "skills", skill))
        return False

    def _say_where_the_command_is(self) -> None:
        """Copilot neither puts a plugin's commands on PATH, nor fills in its folder in a skill."""
        command = shlex.quote(f"{self.plugin_root}/bin/afterword")
        self.tell_model(
            f"afterword: where its skill or its output says to run `afterword`, run {command} instead. "
            f"${{CLAUDE_PLUGIN_ROOT}} is {self.plugin_root}. Ask the user in plain text, with no tool."
        )


CALL = CopilotCall


def _mcp_tool(name: str, cwd: str) -> str:
    """Copilot joins server and tool with a hyphen, which either may hold, so known servers come first."""
    servers = [_BUILT_IN_SERVER]
    for path in (copilot_home("mcp-config.json"), f"{cwd}/.mcp.json", f"{cwd}/.github/mcp.json"):
        servers += table(read_json(path, {}), "mcpServers")
    fitting = [server for server in servers if name.startswith(f"{server}-")]
    server = max(fitting, key=len, default=name.rpartition("-")[0])
    return mcp_name(server, name.removeprefix(f"{server}-"))

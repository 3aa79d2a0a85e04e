"""One record of a Claude Code transcript as events. Most `user` records are not a person's words."""

from __future__ import annotations

from learning.hosts.events import (
    AssistantText,
    CarriedPlan,
    Command,
    Compaction,
    Event,
    FileChanged,
    HumanTurn,
    Interrupt,
    Notice,
    Place,
    SentBack,
    ToolCall,
    ToolResult,
)
from learning.hosts.loose_json import Json, field, objects, string, table, text_of
from learning.hosts.typed import ABOUT_THE_PLAN, PLAN_OPENING, SENT_BACK, is_notice, typed_words

_AFTER_THE_PLAN = "If you need specific details from before exiting plan mode"
_REJECTIONS = ("The user doesn't want to", "Permission for this tool use was denied", "[Request interrupted")
_FEEDBACK_LEADS = ("the user said:", "the following reason for the rejection:")
_ERROR_WORDS = (
    "error", "fail", "not ", "no such", "cannot", "denied", "invalid", "unknown", "timed out", "exceeds",
    "requested permissions", "requires approval", "blocked", ": ", "aborted", "killed", "matches of",
)  # fmt: skip


def assistant_events(record: Json) -> list[Event]:
    """The events in a record of the type `assistant`."""
    if record.get("isApiErrorMessage"):
        return []
    events: list[Event] = []
    for block in _message_blocks(record):
        kind = block.get("type")
        if kind == "tool_use":
            name = string(block.get("name"))
            events.append(ToolCall(_place(record), string(block.get("id")), name, table(block, "input")))
        elif kind == "text" and (text := string(block.get("text"))) and not _is_filler(record):
            events.append(AssistantText(_place(record), text))
    return events


def _is_filler(record: Json) -> bool:
    """Whether the client wrote this reply itself, as it does "No response requested."."""
    return field(record.get("message"), "model") == "<synthetic>"


def client_events(record: Json) -> list[Event]:
    """The events in any other. It goes by the top-level `type`, since bookkeeping repeats whole messages."""
    kind = record.get("type")
    if kind == "user":
        return _user_events(record)
    if kind == "attachment":
        return _attachment_events(table(record, "attachment"), record)
    if kind == "system" and record.get("subtype") == "compact_boundary":
        return [Compaction(_place(record))]
    return []


def _user_events(record: Json) -> list[Event]:
    if record.get("isMeta") or record.get("isCompactSummary"):
        texts = (string(block.get("text")) for block in _message_blocks(record))
        if any(text.startswith(SENT_BACK) for text in texts):
            return [SentBack(_place(record))]
        return []
    place = _place(record)
    events: list[Event] = []
    words: list[str] = []
    for block in _message_blocks(record):
        if block.get("type") == "tool_result":
            events += _result_events(block, record, place)
        elif (text := string(block.get("text"))).startswith("[Request interrupted"):
            events.append(Interrupt(place))
        elif text.lstrip().startswith("<command-"):
            name = _between(text, "command-name").lstrip("/")
            events.append(Command(place, name, _between(text, "command-args")))
        elif record.get("planContent") or text.lstrip().startswith(PLAN_OPENING):
            plan, _, feedback = text.strip().removeprefix(PLAN_OPENING).partition(ABOUT_THE_PLAN)
            events.append(CarriedPlan(place, plan.partition(_AFTER_THE_PLAN)[0].strip()))
            if feedback.strip():
                words.append(feedback.strip())
        elif typed := typed_words(text):
            words.append(typed)
    # A subagent's prompt is written by the model that started it.
    if words and not place.subagent and _from_a_person(record) and not _is_from_a_tool(record):
        events.append(HumanTurn(place, "\n\n".join(words)))
    return events


def _attachment_events(attachment: Json, record: Json) -> list[Event]:
    kind = attachment.get("type")
    hook = string(attachment.get("hookEvent"))
    if kind == "queued_command":
        return _queued_events(attachment, record)
    if kind == "edited_text_file":
        path = string(attachment.get("filename"))
        return [FileChanged(_place(record), path, string(attachment.get("snippet")))]
    if kind == "hook_additional_context" and hook == "Stop":  # it makes the agent go on, as a block does
        return [SentBack(_place(record))]
    if kind == "hook_system_message" and hook.startswith("PostToolUse"):
        return [Notice(_place(record), string(attachment.get("content")))]
    return []


def _queued_events(attachment: Json, record: Json) -> list[Event]:
    if attachment.get("isMeta") or record.get("isSidechain") or not _from_a_person(attachment):
        return []
    text = typed_words(text_of(attachment.get("prompt")))
    return [HumanTurn(_place(record), text, "queued")] if text else []


def _result_events(block: Json, record: Json, place: Place) -> list[Event]:
    text = text_of(block.get("content"))
    details = record.get("toolUseResult")
    result = ToolResult(place, string(block.get("tool_use_id")), text, "ok", details)
    if not block.get("is_error"):
        answers = table(details, "answers")
        if not (answers or _ticks_nothing(details)) or not _user_answered(record):
            return [result]
        answers = {question: _answer(details, question, answer) for question, answer in answers.items()}
        turn = HumanTurn(place, "\n".join(answers.values()), "answer", answers)
        turn.typed = _not_picked(turn.text, field(details, "questions"))
        return [result, turn]
    feedback = _feedback(text, record)
    result.status = "failed" if feedback is None else "rejected"
    if feedback and not is_notice(feedback):
        return [result, HumanTurn(place, feedback, "rejection")]
    return [result]


def _ticks_nothing(details: object) -> bool:
    """Where options are ticked, leaving them all blank is an answer too."""
    asks_for_ticks = any(question.get("multiSelect") for question in objects(field(details, "questions")))
    return asks_for_ticks and field(details, "answers") == {}


def _user_answered(record: Json) -> bool:
    """A hook can answer in the user's place, and a picker that is left idle submits whatever is ticked."""
    if field(record.get("permissionDecision"), "source") == "hook":
        return False
    return field(record.get("toolUseResult"), "afkTimeoutMs") is None


def leave_out_picks(events: list[Event], asked: dict[str, object]) -> None:
    """Take picked options out of what an answer says was typed, where the result lacks its questions.

    `asked` keeps the questions of the open calls, by id.
    """
    questions = None
    for event in events:
        if isinstance(event, ToolCall) and "questions" in event.input:
            asked[event.id] = event.input["questions"]
        elif isinstance(event, ToolResult):
            questions = asked.pop(event.id, None)
        elif isinstance(event, HumanTurn) and event.via == "answer":
            event.typed = _not_picked(event.typed, questions)


def _not_picked(answers: str, questions: object) -> str:
    """The lines of the answers that are not options, since those are the model's words."""
    labels: set[str] = set()
    for question in objects(questions):
        for option in objects(question.get("options")):
            labels.update(string(option.get("label")).split(", "))
    return "\n".join(line for line in answers.split("\n") if not labels.issuperset(line.split(", ")))


def _answer(details: object, question: str, answer: object) -> str:
    """What was picked, and any note that the user typed beside it."""
    picked = ", ".join(map(str, answer)) if isinstance(answer, list) else str(answer)
    note = string(field(table(details, "annotations").get(question), "notes")).strip()
    return f"{picked}\n{note}" if note and note != picked else picked


def _feedback(text: str, record: Json) -> str | None:
    """What the user said when refusing a call: "" for nothing, None if it was not refused."""
    if said := string(record.get("userFeedback")).strip():
        return said
    if text.startswith(_REJECTIONS):
        leads = [lead for lead in _FEEDBACK_LEADS if lead in text]
        if not leads:
            return ""
        said = text.partition(min(leads, key=text.find))[2]
        return said.partition("\n\nNote: The user's next")[0].strip()
    if record.get("toolDenialKind") == "user-rejected":
        return ""
    return text.strip() if _is_bare_feedback(text, string(record.get("version"))) else None


def _is_bare_feedback(text: str, version: str) -> bool:
    """Whether an error looks like the user's words. Early 2.0 clients store those as the error itself."""
    patch = version.removeprefix("2.0.")
    if not (patch.isdigit() and int(patch) < 30) or "\n" in text or text.startswith(("<", "Exit code")):
        return False
    return len(text.split()) >= 3 and not any(word in text.lower() for word in _ERROR_WORDS)


def _from_a_person(record: Json) -> bool:
    if record.get("commandMode") in ("task-notification", "bash") or record.get("promptSource") == "system":
        return False
    return field(record.get("origin"), "kind") in (None, "human")


def _is_from_a_tool(record: Json) -> bool:
    """Whether a tool added this text: a skill's page, or a line beside the tools that a search loaded.

    Beside any other result, text is what the user typed while allowing the call.
    """
    parts = (part for block in _message_blocks(record) for part in objects(block.get("content")))
    return bool(record.get("sourceToolUseID")) or any(part.get("type") == "tool_reference" for part in parts)


def _place(record: Json) -> Place:
    return Place(
        string(record.get("uuid")),
        string(record.get("timestamp")),
        string(record.get("sessionId")),
        string(record.get("cwd")),
        record.get("isSidechain") is True,
        string(record.get("gitBranch")),
    )


def _message_blocks(record: Json) -> list[Json]:
    content = field(record.get("message"), "content")
    if isinstance(content, str):
        return [{"type": "text", "text": content}]
    return objects(content)


def _between(text: str, tag: str) -> str:
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0].strip()

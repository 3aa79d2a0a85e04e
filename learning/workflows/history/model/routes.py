"""The two ways to reach a model: the Messages API, or the user's own `claude` command, which needs no key.

Each sorts the ways in which a request can fail by what to do about them.
"""

from __future__ import annotations

import os
import subprocess
from contextlib import suppress
from email.utils import parsedate_to_datetime
from time import sleep, time
from typing import TYPE_CHECKING

from learning.base.errors import AfterwordError
from learning.base.store import parse_json
from learning.base.strings import clip, one_line, short_path
from learning.hosts import one_request
from learning.hosts.one_request import COMMAND
from learning.secrets.redact import redact
from learning.workflows.history.model.account import Budget, command_to_use
from learning.workflows.history.model.judgement import (
    SCHEMA,
    BadAnswer,
    CutShort,
    Judgement,
    Route,
    judgement_in,
)

if TYPE_CHECKING:
    from anthropic import APIStatusError
    from anthropic.types import Message

ATTEMPTS = 4
LONGEST_WAIT = 120.0
TIMEOUT = 600.0
RESUME = "Run the same command later: it resumes where it stopped."
_SET_KEY = f"Set ANTHROPIC_API_KEY to a working key, or unset it to use your own `{COMMAND}` command."
_STOPS = {
    "refusal": "the model refused it",
    "schema_enforcement_failed": "the reply did not fit the schema",
    "model_context_window_exceeded": "it did not fit the model's context",
}


def choose_route(model: str, budget: Budget) -> Route:
    if program := command_to_use():
        return HostCommand(program, one_request.name_for(model), budget)
    return Api(model, budget)


class Api:
    """The Messages API, with the user's key. The SDK is an extra, so it is imported only here."""

    def __init__(self, model: str, budget: Budget) -> None:
        try:
            import anthropic
        except ImportError:
            raise AfterwordError(
                "--model needs the anthropic package, which is not installed.",
                "Install afterword[model], or use /aprende --history.",
            ) from None
        self._model = model
        self._budget = budget
        # The SDK would also resend a request that timed out, which may be billed twice, unseen by the budget.
        self._api = anthropic.Anthropic(max_retries=0, timeout=TIMEOUT)
        self._host = str(self._api.base_url.host)
        if not (self._api.api_key or self._api.auth_token or getattr(self._api, "credentials", None)):
            raise AfterwordError(
                f"--model found no API key and no `{COMMAND}` command.",
                f"Put `{COMMAND}` on your PATH or set ANTHROPIC_API_KEY; /aprende --history needs neither.",
            )

    @property
    def destination(self) -> str:
        return f"{self._model} at {self._host}"

    def ask(self, instructions: str, content: str, longest_reply: int) -> Judgement:
        reply = self._send(instructions, content, longest_reply)
        try:
            self._budget.spent += reply.usage.input_tokens + reply.usage.output_tokens
            text = "".join(block.text for block in reply.content if block.type == "text")
        except (AttributeError, TypeError):  # the SDK passes on whatever a proxy answers
            raise AfterwordError(
                f"{self._host} did not answer as the Messages API does.", "Check ANTHROPIC_BASE_URL."
            ) from None
        if reply.stop_reason == "max_tokens":
            raise CutShort("the reply was cut at max_tokens")
        if reply.stop_reason in _STOPS:
            raise BadAnswer(_STOPS[reply.stop_reason])
        try:
            return judgement_in(parse_json(text))
        except ValueError:
            raise BadAnswer("the reply did not fit the schema") from None

    def _send(self, instructions: str, content: str, room: int) -> Message:
        import anthropic

        attempt = 0
        while True:
            attempt += 1
            try:
                return self._api.messages.create(
                    model=self._model,
                    max_tokens=room,
                    system=instructions,
                    messages=[{"role": "user", "content": content}],
                    output_config={"format": {"type": "json_schema", "schema": SCHEMA}},
                )
            except anthropic.APIStatusError as error:
                wait = _wait_before_retry(error, attempt)
                if wait is None:
                    raise self._explain(error) from None
                sleep(wait)
            except (anthropic.AnthropicError, ValueError) as error:
                raise AfterwordError(f"No answer from {self._host}: {brief(error)}", RESUME) from None

    def _explain(self, error: APIStatusError) -> Exception:
        status = error.status_code
        detail = error.body.get("error") if isinstance(error.body, dict) else None
        said = brief(detail.get("message") if isinstance(detail, dict) else error.message)
        if status in (401, 403):
            return AfterwordError(f"The API refused the key ({status}: {said}).", _SET_KEY)
        if status == 404:
            return AfterwordError(
                f"The API does not know the model {self._model}.", "Name another: afterword config model NAME"
            )
        if status in (400, 413, 422):
            return BadAnswer(f"the API rejected the request ({status}: {said})")
        return AfterwordError(f"The API is not taking requests ({status}: {said}).", RESUME)


def _wait_before_retry(error: APIStatusError, attempt: int) -> float | None:
    """Seconds to wait, or None to give up, by the SDK's own rules. A request that is turned away is free."""
    advice = error.response.headers.get("x-should-retry")
    status = error.status_code
    is_passing = advice == "true" or status in (408, 409, 429) or status >= 500
    if attempt == ATTEMPTS or advice == "false" or not is_passing:
        return None
    wait = _asked_wait(error)
    if not wait > 0:
        return 2.0 ** (attempt - 1)
    return wait if wait <= LONGEST_WAIT else None


def _asked_wait(error: APIStatusError) -> float:
    headers = error.response.headers
    with suppress(KeyError, ValueError):
        return float(headers["retry-after-ms"]) / 1000
    with suppress(KeyError, ValueError):
        return float(headers["retry-after"])
    with suppress(KeyError, TypeError, ValueError):
        return parsedate_to_datetime(headers["retry-after"]).timestamp() - time()
    return 0


def brief(said: object) -> str:
    return clip(one_line(redact(str(said))), 200)


class HostCommand:
    """The user's own command, which is signed in already."""

    def __init__(self, program: str, model: str, budget: Budget) -> None:
        self._program = os.path.abspath(program)
        self._model = model
        self._budget = budget

    @property
    def destination(self) -> str:
        return f"{self._model} through {short_path(self._program)}, on the account that it is signed in to"

    def ask(self, instructions: str, content: str, longest_reply: int) -> Judgement:
        request = one_request.Request(self._model, instructions, content, SCHEMA, longest_reply)
        try:
            reply = one_request.ask(self._program, request, TIMEOUT)
        except subprocess.TimeoutExpired:
            raise AfterwordError(f"{COMMAND} gave no answer in {TIMEOUT / 60:.0f} minutes", RESUME) from None
        self._budget.spent += reply.tokens
        if reply.ending == "answered":
            return judgement_in(reply.answer)
        if reply.ending == "cut short":
            raise CutShort("the reply was cut at max_tokens")
        if reply.ending == "refused":
            raise BadAnswer("the model refused it")
        if reply.ending == "off schema":
            raise BadAnswer("the reply did not fit the schema")
        said = brief(reply.said)
        if reply.ending == "rejected":
            raise BadAnswer(f"the API rejected the request ({said})")
        if reply.ending == "no result":
            remedy = f"Run `{COMMAND} update`, or use /aprende --history."
            raise AfterwordError(f"{COMMAND} gave no result: {said}", remedy)
        raise AfterwordError(f"{COMMAND} could not answer: {said}", f"Check that `{COMMAND}` works. {RESUME}")

"""One request to the Messages API, with each way it can fail sorted by what to do about it."""

from __future__ import annotations

from collections.abc import Sequence
from time import sleep
from typing import TYPE_CHECKING

import orjson

from learning.base.errors import AfterwordError
from learning.base.strings import clip, one_line
from learning.secrets.redact import redact, redact_all
from learning.workflows.history.model.budget import Budget
from learning.workflows.history.model.question import (
    INSTRUCTIONS,
    PREAMBLE,
    SCHEMA,
    Answer,
    Excerpt,
    JudgedTurn,
    message,
)

if TYPE_CHECKING:
    from anthropic import APIStatusError
    from anthropic.types import Message

ATTEMPTS = 4
LONGEST_WAIT = 120.0
TIMEOUT = 300.0
_RESUME = "Run the same command later: it resumes where it stopped."
_SET_KEY = "Set ANTHROPIC_API_KEY to a working key, or use /aprende --history, which needs none."


class BadAnswer(Exception):
    """These excerpts got no usable answer. Others may."""


class OverBudget(Exception):
    """The request was not sent, because it could cost more than is left."""


def longest_reply(excerpts: int) -> int:
    return 2_000 + 250 * excerpts


class Client:
    def __init__(self, model: str, budget: Budget) -> None:
        try:
            import anthropic
        except ImportError:
            raise AfterwordError(
                "--model needs the anthropic package, which is not installed.",
                "Install afterword[model], or use /aprende --history.",
            ) from None
        self.model = model
        self.budget = budget
        # The SDK would also resend a request that timed out, which may be billed twice, unseen by the budget.
        self._api = anthropic.Anthropic(max_retries=0, timeout=TIMEOUT)
        if not (self._api.api_key or self._api.auth_token or getattr(self._api, "credentials", None)):
            raise AfterwordError("--model found no API key.", _SET_KEY)

    @property
    def host(self) -> str:
        return str(self._api.base_url.host)

    def ask(self, excerpts: Sequence[Excerpt]) -> list[JudgedTurn]:
        """Raises BadAnswer or OverBudget for these excerpts, and AfterwordError when no request can work."""
        content, room = message(excerpts), longest_reply(len(excerpts))
        if not self.budget.allows(PREAMBLE + content, room):
            raise OverBudget
        reply = self._send(content, room)
        try:
            self.budget.spent += reply.usage.input_tokens + reply.usage.output_tokens
            text = "".join(block.text for block in reply.content if block.type == "text")
        except (AttributeError, TypeError):  # the SDK passes on whatever a proxy answers
            raise AfterwordError(
                f"{self.host} did not answer as the Messages API does.", "Check ANTHROPIC_BASE_URL."
            ) from None
        if reply.stop_reason == "refusal":
            raise BadAnswer("the model refused it")
        if reply.stop_reason == "max_tokens":
            raise BadAnswer("the reply was cut at max_tokens")
        try:
            return Answer.model_validate(redact_all(orjson.loads(text))).findings
        except (ValueError, RecursionError):
            raise BadAnswer("the reply did not fit the schema") from None

    def _send(self, content: str, room: int) -> Message:
        import anthropic

        attempt = 0
        while True:
            attempt += 1
            try:
                return self._api.messages.create(
                    model=self.model,
                    max_tokens=room,
                    system=INSTRUCTIONS,
                    messages=[{"role": "user", "content": content}],
                    output_config={"format": {"type": "json_schema", "schema": SCHEMA}},
                )
            except anthropic.APIStatusError as error:
                wait = _wait_before_retry(error, attempt)
                if wait is None:
                    raise self._explain(error) from None
                sleep(wait)
            except (anthropic.AnthropicError, ValueError) as error:
                raise AfterwordError(f"No answer from {self.host}: {_brief(error)}", _RESUME) from None

    def _explain(self, error: APIStatusError) -> Exception:
        status = error.status_code
        detail = error.body.get("error") if isinstance(error.body, dict) else None
        said = _brief(detail.get("message") if isinstance(detail, dict) else error.message)
        if status in (401, 403):
            return AfterwordError(f"The API refused the key ({status}: {said}).", _SET_KEY)
        if status == 404:
            return AfterwordError(
                f"The API does not know the model {self.model}.", "Name another: afterword config model NAME"
            )
        if status in (400, 413, 422):
            return BadAnswer(f"the API rejected the request ({status}: {said})")
        return AfterwordError(f"The API is not taking requests ({status}: {said}).", _RESUME)


def _wait_before_retry(error: APIStatusError, attempt: int) -> float | None:
    """Seconds to wait, or None to give up. A request that is turned away like this is not billed."""
    if attempt == ATTEMPTS or not (error.status_code == 429 or error.status_code >= 500):
        return None
    try:
        wait = float(error.response.headers["retry-after"])
    except (KeyError, ValueError):
        wait = 2.0 ** (attempt - 1)
    return wait if 0 <= wait <= LONGEST_WAIT else None


def _brief(said: object) -> str:
    return clip(one_line(redact(str(said))), 200)

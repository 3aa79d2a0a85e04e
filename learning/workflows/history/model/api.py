"""One request to the Messages API, with each way it can fail sorted by what to do about it."""

from __future__ import annotations

from contextlib import suppress
from email.utils import parsedate_to_datetime
from time import sleep, time
from typing import TYPE_CHECKING

from learning.base.errors import AfterwordError
from learning.base.store import parse_json
from learning.base.strings import clip, one_line
from learning.secrets.redact import redact
from learning.workflows.history.model.budget import Budget
from learning.workflows.history.model.question import SCHEMA, BadAnswer, CutShort, Judgement, judgement_in

if TYPE_CHECKING:
    from anthropic import APIStatusError
    from anthropic.types import Message

ATTEMPTS = 4
LONGEST_WAIT = 120.0
TIMEOUT = 600.0
RESUME = "Run the same command later: it resumes where it stopped."
_SET_KEY = "Set ANTHROPIC_API_KEY to a working key, or unset it to use your own `claude` command."
_STOPS = {
    "refusal": "the model refused it",
    "schema_enforcement_failed": "the reply did not fit the schema",
    "model_context_window_exceeded": "it did not fit the model's context",
}


class Api:
    def __init__(self, model: str, budget: Budget) -> None:
        try:
            import anthropic
        except ImportError:
            raise AfterwordError(
                "--model needs the anthropic package, which is not installed.",
                "Install afterword[model], or use /aprende --history.",
            ) from None
        self._model, self._budget = model, budget
        # The SDK would also resend a request that timed out, which may be billed twice, unseen by the budget.
        self._api = anthropic.Anthropic(max_retries=0, timeout=TIMEOUT)
        self._host = str(self._api.base_url.host)
        if not (self._api.api_key or self._api.auth_token or getattr(self._api, "credentials", None)):
            raise AfterwordError(
                "--model found no API key and no `claude` command.",
                "Put `claude` on your PATH or set ANTHROPIC_API_KEY; /aprende --history needs neither.",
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
    advice, status = error.response.headers.get("x-should-retry"), error.status_code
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

"""What the model hands to `afterword save` and `afterword rule`."""

from typing import Annotated, Any, Literal, Optional, Union

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    model_validator,
)

from learning.base.strings import one_line
from learning.consent.drafts import Word, as_list
from learning.markers.comments import MAX_BODY, MAX_TOPIC, is_topic
from learning.secrets.redact import redact
from learning.text.inert import as_written


def _plain_name(name: str) -> str:
    if not is_topic(name):
        raise ValueError(
            f"should be a kebab-case name of at most {MAX_TOPIC} characters, such as auth-refresh"
        )
    if redact(name) != name:
        raise ValueError("looks like a secret")
    return name


def _client_name(name: str) -> str:
    if "." in name or len(name) > 64:
        raise ValueError("has to be at most 64 letters, digits and hyphens, or it will not be loaded")
    return name


def _rule_line(text: str) -> str:
    return as_written(one_line(text))


AGENT_NAME = r"\w[\w.-]{0,79}"

Name = Annotated[str, AfterValidator(_plain_name)]
Owner = Annotated[str, StringConstraints(pattern=f"^{AGENT_NAME}$")]
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_BODY)]
RuleLine = Annotated[Text, AfterValidator(_rule_line)]
Kind = Literal["bug-fix", "decision", "pattern", "anti-pattern", "discovery", "convention"]
DocImpact = Literal["none", "readme", "docs", "both", "breaking"]


class _Strict(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        populate_by_name=True,
        alias_generator=lambda name: name.replace("_", "-"),
        coerce_numbers_to_str=True,
    )


class DraftedLearning(_Strict):
    """A learning from the conversation or, with `marker`, a better route for a marker."""

    marker: Optional[str] = None
    topic: Optional[Name] = None
    kind: Annotated[Optional[Kind], Word] = None
    body: Optional[Text] = None
    doc_impact: Annotated[Optional[DocImpact], Word] = None
    to: Annotated[Optional[Literal["journal", "wiki", "agent", "skill"]], Word] = None
    agent: Optional[Owner] = None
    skill: Optional[Owner] = None
    page: Optional[Text] = None
    summary: Optional[Text] = None

    @model_validator(mode="after")
    def _complete(self) -> "DraftedLearning":
        if self.marker is None and not (self.topic and self.kind and self.body):
            raise ValueError("needs `marker`, or all of `topic`, `kind` and `body`")
        if self.marker is not None and self.body:
            raise ValueError("cannot change a marker's `body`; put new wording in `page`")
        if self.to == "skill" and not self.skill:
            raise ValueError("needs `skill` to go with `to: skill`")
        if self.agent and self.skill and not self.to:
            raise ValueError("has both `agent` and `skill`, and needs `to`")
        return self


class RuleDraft(_Strict):
    name: Name
    rule: RuleLine
    why: Optional[RuleLine] = None
    apply_when: Optional[RuleLine] = None
    paths: list[Annotated[str, StringConstraints(pattern=r"^[\w*?{}\[\],./@+ -]{1,200}$")]] = []


class NewRule(RuleDraft):
    change: Literal["new-rule"] = "new-rule"


class GuardedRule(NewRule):
    """For `afterword rule`, which also makes a lesson that holds the guard."""

    guard: Union[dict[str, Any], list[dict[str, Any]], None] = None
    applies_when: Annotated[list[Text], BeforeValidator(as_list), Field(max_length=20)] = []


class NewOwner(_Strict):
    change: Literal["new-skill", "new-agent"]
    name: Annotated[Name, AfterValidator(_client_name)]
    description: Annotated[Text, StringConstraints(max_length=1_000)]
    text: Text
    why: Text
    instances: list[Text] = []

    @property
    def kind(self) -> str:
        return self.change.removeprefix("new-")


class CoreEdit(_Strict):
    """`text` takes the place of `replace`; without that, it is added to `section` or to the end."""

    change: Literal["agent-identity", "skill-core"]
    name: Owner
    text: Text
    why: Text
    replace: Optional[Text] = None
    section: Optional[Text] = None
    description: Optional[Text] = None

    @property
    def kind(self) -> str:
        return self.change.partition("-")[0]


Proposal = Annotated[Union[NewRule, NewOwner, CoreEdit], Field(discriminator="change")]


class SaveDraft(_Strict):
    summary: Optional[Text] = None
    learnings: list[DraftedLearning] = []
    notes: list[Text] = []
    proposals: list[Proposal] = []

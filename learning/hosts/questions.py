"""The questions in a host's picker."""

from typing import NamedTuple

from learning.hosts.loose_json import Json, field, objects


class AskedQuestion(NamedTuple):
    """A question in the host's picker."""

    text: str
    options: dict[str, str]  # each label, and its description
    header: str = ""
    is_multiple: bool = False  # the user may tick several options

    def as_json(self) -> Json:
        options = [{"label": label, "description": about} for label, about in self.options.items()]
        return {
            "question": self.text,
            "header": self.header,
            "multiSelect": self.is_multiple,
            "options": options,
        }


def questions_in(holder: object) -> list[AskedQuestion]:
    """The questions in the arguments of a call of the picker, or in the details of its result."""
    questions = []
    for question in objects(field(holder, "questions")):
        options = {
            str(option.get("label", "")): str(option.get("description", ""))
            for option in objects(question.get("options"))
        }
        header = str(question.get("header", ""))
        is_multiple = bool(question.get("multiSelect"))
        questions.append(AskedQuestion(str(question.get("question")), options, header, is_multiple))
    return questions


def as_arguments(questions: list[AskedQuestion]) -> Json:
    """The arguments with which the picker asks these."""
    return {"questions": [question.as_json() for question in questions]}

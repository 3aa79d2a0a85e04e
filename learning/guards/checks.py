"""Which checks afterword may run: those whose exact command the user has accepted in this project.

A check runs outside the host's permission prompts, and the model can write a lesson without one. So the
record is in our own folder, and neither a lesson nor the index compiled from it has any say.
"""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterable

from learning.base.home import project_state
from learning.base.strings import one_line
from learning.guards.keys import Guard

ACCEPTED_CHECKS = "checks"  # a folder of the project's state
_NOTICES = {
    "en": "afterword will run `{}` itself in this project, without asking.",
    "es": "afterword ejecutará `{}` por su cuenta en este proyecto, sin preguntar.",
    "pt": "O afterword executará `{}` por conta própria neste projeto, sem perguntar.",
    "fr": "afterword lancera lui-même `{}` dans ce projet, sans demander.",
    "de": "afterword führt `{}` in diesem Projekt selbst aus, ohne zu fragen.",
    "ru": "afterword будет сам запускать `{}` в этом проекте, не спрашивая.",
    "ja": "afterword はこのプロジェクトで、確認なしに `{}` を自動で実行します。",
    "zh": "afterword 会在此项目中自行运行 `{}`，不再询问。",
    "ko": "afterword는 이 프로젝트에서 묻지 않고 `{}`을(를) 직접 실행합니다.",
}


def checks_of(guards: Iterable[Guard]) -> list[str]:
    return list(dict.fromkeys(guard.check for guard in guards if guard.check))


def notices(guards: Iterable[Guard], language: str = "en") -> list[str]:
    """What the user has to be told before their yes accepts these guards' checks."""
    return [_NOTICES.get(language, _NOTICES["en"]).format(command) for command in checks_of(guards)]


def is_notice(text: str) -> bool:
    return text.startswith(_NOTICES["en"].partition("{}")[0])


def was_told(command: str, shown: str) -> bool:
    """Whether the text holds the command's notice. It may be wrapped anew, but each sign has to be there."""
    return any(one_line(notice.format(command)) in one_line(shown) for notice in _NOTICES.values())


def check_id(command: str) -> str:
    return hashlib.sha256(command.encode(errors="surrogatepass")).hexdigest()


def acceptance_path(root: str | os.PathLike[str], command: str) -> str:
    """The file whose presence says that it is accepted. With one for each, any can be undone by itself."""
    return project_state(root, ACCEPTED_CHECKS, check_id(command))


def is_accepted(root: str | os.PathLike[str], command: str) -> bool:
    return os.path.isfile(acceptance_path(root, command))

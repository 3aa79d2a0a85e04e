import random
import string

import pytest

from learning.secrets.redact import redact
from tests.support.secrets import ALNUM
from tests.support.transcripts import Conversation

OPAQUE = "q7Zk" + "2mXw9RtB4vNcH3sLp8Yd"
HEX = "3f786850e387550f" + "dab836ed7e6dc881"
UUID = "123e4567-e89b-12d3-a456-426614174000"
PASSWORDS = [
    "the admin pw is {}",
    "das Passwort ist {}",
    "Passwort: {}",
    "das password ist {}.",
    "le mot de passe est {}",
    "a senha é {}, tenta de novo",
    "пароль: {}",
    "パスワードは{}です",
    "密码是{}，再试一次",
    "here's the password:\n{}",
    "hier ist das Kennwort:\n\n```\n{}\n```",
]
NOT_WORDS = [
    "das Passwort für die Datenbank lautet {} und gilt bis morgen",
    "пароль от базы {}",
    "hasło do bazy to {}",
    "비밀번호는 {} 입니다",
    "passwordは {} です",
    "the pw for staging\n{}",
]
KEYS = [
    "here's the key:\n{}",
    "use this token for now:\r\n\r\n  {}\r\nand retry",
    "der Schlüssel ist {}",
    "APIキーは{}です",
    "post to https://ci.example/webhook/{}",
    "https://hooks.chat.example/{} is ours",
]
ANYWHERE = [
    "{}",
    "jaribu tena na {} tafadhali",
    "これを使って{}ください",
    "https://rpc.example/v2/{}",
    "https://api.example/{}/send",
    "see ~/Downloads/{}.json",
    '"first\\n{}\\nlast"',
]


@pytest.mark.parametrize(
    ("shapes", "values"),
    [
        (PASSWORDS, ["hunter2", "Winter2024!", "p@ss-W0rd", "swordfish", OPAQUE]),
        (NOT_WORDS, ["hunter2", "Winter2024!", "48151623"]),
        (KEYS, [OPAQUE, HEX, UUID]),
        (ANYWHERE, [OPAQUE, "k3j9x0q2" + "m7w1z5v8b4n6", "Zk2mXw9R-" + "tB4vNcH3_sLp8Yd"]),
        (["try {} now"], ["wJalrXUt7FEMI/" + "K7MDENG/bPxRfi3Yq9Zk2mXw9R"]),
    ],
)
def test_only_the_secret_goes(shapes, values):
    texts = {shape.format(value): shape.format("[REDACTED]") for shape in shapes for value in values}
    assert [redact(text) for text, wanted in texts.items() if redact(text) != wanted] == []


@pytest.mark.parametrize(
    "alphabet", [ALNUM, ALNUM + "-_", ALNUM + "+/", string.ascii_lowercase + string.digits]
)
def test_nearly_every_generated_word_goes(alphabet):
    generator = random.Random(1)
    words = ["".join(generator.choices(alphabet, k=32)) for _ in range(500)]
    assert sum(word in redact(f"nimm {word} bitte") for word in words) <= 10


@pytest.mark.parametrize(
    "text",
    [
        f"revert {HEX}, and look at {UUID} and {HEX * 2}",
        "refs/checkpoints/01KVBJD16MVN8GJYEVSQPW1EBP",
        f"toolu_01{OPAQUE} failed; request id: {OPAQUE}",
        f'"integrity": "sha512-{OPAQUE}/{OPAQUE}+{OPAQUE}=="',
        f"/var/folders/zz/{OPAQUE}/T/shop/app.py",
        "TestGetGitDirInPath_Worktree NoErrAlreadyUpToDate parseHTTP2ResponseV3 convertUtf8ToBase64String",
        "x86_64-unknown-linux-gnu backup-20260105T120000Z api-7d9f8b6c5d-x2k4q TLS_AES_256_GCM_SHA384",
        "src/components/Button/ButtonGroup/index",
        "das Passwort ist erforderlich, le mot de passe est obligatoire",
        "das Passwort wird in auth2.go mit argon2 geprüft",
        "パスワードは8文字以上にしてください",
        "if password:\n    continue",
        "https://docs.example/hooks/getting-started-v2",
    ],
)
def test_hashes_ids_names_and_sentences_stay(text):
    assert redact(text) == text


def test_nothing_that_is_printed_or_kept_holds_it(afterword, project, home):
    talk = Conversation(project)
    for prompt in ("no, das Passwort ist Winter2024!", f"no, that's wrong. nimm {OPAQUE}"):
        talk.bash("make deploy")
        talk.user(prompt)
    printed = "".join(afterword(command).out for command in ("digest", "history", "scan"))
    kept = b"".join(path.read_bytes() for path in (home / ".afterword").rglob("*") if path.is_file())
    assert "das Passwort ist" in printed
    for secret in ("Winter2024", OPAQUE):
        assert secret not in printed and secret.encode() not in kept

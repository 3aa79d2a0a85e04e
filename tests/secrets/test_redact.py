import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from learning.secrets.patterns import Rule, RuleIndex, always
from learning.secrets.redact import redact, redact_all
from tests.support.secrets import SECRETS, leaks, make_secrets, planted

VALUE = "q7Zk" + "2mXw9RtB4vNc"
HASH = "3f786850e387550fdab836ed7e6dc881de23001b"
each_secret = pytest.mark.parametrize("secret", SECRETS, ids=lambda secret: secret.kind)


@each_secret
@pytest.mark.parametrize("around", ["{}", "ran: {} and failed", "one\r\n  {}\r\ntwo", "`{}`", "İß\x1b[32m{}"])
def test_a_secret_goes_and_its_surroundings_stay(secret, around):
    result = redact(around.format(secret.text))
    assert leaks(result) == []
    assert result.startswith(around.split("{}")[0])
    assert result.endswith(around.split("{}")[1])


@each_secret
def test_a_secret_in_encoded_json_goes_and_the_json_still_parses(secret):
    result = redact(json.dumps({"output": f"first\n{secret.text}\nlast"}))
    assert leaks(result) == []
    assert json.loads(result)["output"].endswith("\nlast")


def test_other_values_of_each_kind_go_too():
    secrets = [secret for seed in range(1, 200) for secret in make_secrets(seed)]
    assert [secret for secret in secrets if secret.value[-10:] in redact(secret.text)] == []


@pytest.mark.parametrize(
    ("shape", "value"),
    [
        ('PASSWORD="{}" make', "x y"),
        ("PGPASSWORD={} psql", "postgres"),
        ("DB_PASS={}", "a&b;c,d!"),
        ("password={}&user=ana", "letmein"),
        ("Server=db;Pwd={};User Id=ana", "letmein"),
        ("  password: {}\n  user: ana", "letmein"),
        ("password: '{}'", "two words"),
        ("password = {}", VALUE),
        ('password: str = "{}"', "letmein"),
        ("'apiKey' => '{}',", VALUE),
        ('env["API_KEY"] = "{}"', VALUE),
        ('SECRET_KEY="{}', "cut off he"),
        ("API_KEY={}", "123e4567-e89b-12d3-a456-426614174000"),
        ("GITHUB_TOKEN_PROD={}", HASH),
        ("//registry.example/:_authToken={}", VALUE),
        ("redis://:{}@cache:6379/0", "p@ss:w0rd!"),
        ("https://{}@git.example/a.git", HASH),
        ("tool --api-key {} --verbose", VALUE),
        ("tool --token={}", VALUE),
        ("tool --password '{}' x", "two words"),
        ("sshpass -p {} ssh box", "letmein"),
        ("docker login -u ana -p {} host", "letmein"),
        ("curl -s --user 'ana:{}' host", "letmein"),
        ("aws configure set aws_secret_access_key {}", VALUE),
        ("machine host login ana password {}", VALUE),
        ('{{"key": "run PASSWORD={} make"}}', "letmein"),
        ('grep "password=" a; TOKEN="{}"', VALUE),
        ("amqp://app:{}@queue/main", "ab/Cd+9="),
        ("TOKEN={}", "abc123"),
        ("token={}", "abcdefghijklmnopqrstuvwx"),
        ('api_key="{}"', "abcd-efgh-ijkl-mnop"),
        ("Here is the API key: {}", VALUE),
        ("ENV API_KEY {}", VALUE),
        ("password: |\n  {}\nuser: ana", VALUE),
        ("- name: DB_PASSWORD\n  value: {}", VALUE),
        ("my password is {}.", "hunter22"),
        ("<password>{}</password>", "letmein"),
        ("CREATE USER ana IDENTIFIED BY '{}';", "letmein"),
        ('{{"Authorization": "Token {}"}}', HASH),
        ("[db]\npassword = {}\nuser = ana", "letmein"),
        ("password: {} # staging", "letmein"),
        ("https://b.example/x?X-Amz-Signature={}&a=1", HASH),
        ("https://b.example/x?a=1&amp;Signature={}", HASH),
        ("openssl pkcs12 -passin pass:{} -in x", "letmein"),
        ("keytool -list -storepass {}", "letmein"),
        ("sqlcmd -U sa -P {}", "letmein"),
        ("ldapsearch -D x -w {}", "letmein"),
        ("zip -P {} a.zip b", "letmein"),
        ("smbclient -U ana%{} //host/share", "letmein"),
        ("echo {} | sudo -S ls", "letmein"),
        ("echo '{}' | docker login -u ana --password-stdin", VALUE),
        ("gh secret set DEPLOY --body {}", VALUE),
        ("kubectl create secret generic db --from-literal=url={}", VALUE),
        ("redis-server --requirepass {}", "letmein"),
        ("alter user ana with password '{}'", "letmein"),
        ("ana:{}@tcp(db:3306)/app", "letmein"),
        ("la contraseña es {}", "hunter22"),
        ("contraseña: {}", "hunter22"),
        ('the password is "{}"', "letmein"),
        ("the password for the db is {}", "hunter22"),
        ("use this token {}", HASH),
        ("**Password:** {}", "hunter22"),
        ("**API key**: `{}`", VALUE),
        ("| password | {} |", "hunter22"),
        ("define('DB_PASSWORD', '{}');", "letmein"),
        ('{{"name":"API_KEY","value":"{}"}}', VALUE),
        ('<add key="ApiKey" value="{}"/>', VALUE),
        ("client-key-data: {}", VALUE * 4),
        ("GITHUB_PAT={}", HASH),
        ("API_KEY2={}", VALUE),
        ("db_password_prod={}", "hunter22"),
        ("AWS_SECRET_ACCESS_KEY={}", "/ab/" + VALUE + "+x"),
    ],
)
def test_only_the_value_is_replaced(shape, value):
    assert redact(shape.format(value)) == shape.format("[REDACTED]")


@pytest.mark.parametrize("kept", [slice(None, 60), slice(None, 110), slice(40, None)])
@pytest.mark.parametrize("kind", ["private-key", "escaped-private-key"])
def test_a_private_key_that_was_cut_off(kind, kept):
    (secret,) = (secret for secret in SECRETS if secret.kind == kind)
    assert secret.value[12:24] not in redact(secret.text[kept])


@pytest.mark.parametrize(
    "text",
    [
        f"git show {HASH}",
        f'"key": "{HASH}", "session_id": "123e4567-e89b-12d3-a456-426614174000"',
        "export API_KEY=$API_KEY TOKEN=${GH_TOKEN} PASSWORD=$(pass show db)",
        'password: "{{ vault_password }}"',
        "token: ${{ secrets.GITHUB_TOKEN }}",
        "API_KEY=<your key> TOKEN=your-token-here SECRET=xxxxxxxx PASSWORD=*** KEY=sk-ant-...",
        "ghp_" + "x" * 36,
        'password = os.environ["DB_PASSWORD"]',
        "connect(user=user, password=password, token=self.token)",
        "def login(password: str, token: Optional[str] = None):",
        "const token = await getToken();",
        "if password == other: pass",
        'run("API_KEY="+key2, "${SECRET:-default}")',
        "secret:\n  s3Bucket: logs",
        "max_tokens=4096 input_tokens: 123456789",
        "PWD=/home/ana/app OLDPWD=/tmp PASSWORD_FILE=secrets.txt",
        "--- PASS: TestSync2Remotes (0.01s)",
        "Forgot your password: click the link below.",
        "The token is expired, and the password is wrong.",
        '"password": "Enter your password"',
        'grep "password=" config.ini "other file"',
        "Authorization: Bearer $TOKEN",
        "Authorization: required for every route",
        "http://localhost:3000/@vite/client git@github.com:a/b.git ssh://git@host/a",
        "postgres://user:${PASSWORD}@db/app",
        "task-management-system-overview-2024 sk-learn-compatible-estimator-wrapper",
        "mkdir -p build && mysql -u root -p app && docker login --password-stdin host",
        "password = new_password\nsecret = value",
        "docker run --name mongo -p 27017:27017 mongo && find /var/lib/mysql -print",
        "pass --password when connecting; the key is base64url",
        "PASSWORD_MIN=8 SECRET_SCANNING=enabled CACHE_KEY=build-v2-linux",
        f"docker://node:18@sha256:{HASH}",
        '["DB_PASSWORD", "DB_HOST"], ["password", "email"]',
        "| password | string | and the password is `null` or `db_pass`",
        'echo "$TOKEN" | docker login --password-stdin',
        "The password is required",
        "the password is optional, the password is incorrect. La contraseña es obligatoria.",
        "the password is base64 encoded, and the password is case-sensitive",
        "use it as the password, or use $TOKEN as the password",
        "I changed the password to something longer; send the password to server01",
        "the password must be 12 characters; see the password reset flow in auth.go",
        f"the cache key for this build: {HASH}",
        "docker run -u 1000:1000 app; docker run --user node:staff app; date -u +%H:%M",
        "git push -u origin main:main && rsync -u host:/srv/a . && git diff -u HEAD:a.go",
        "curl -b cookies.txt host && sort -u a && curl -u $USER:$PASS host",
        "tool --password-file secrets.txt --secret-id prod/db --token-limit 4096 --key name",
        "echo hello | grep 'secret put'; wrangler secret put NAME; gh secret set NAME < file",
        "mysql app; mkdir -pv build",
        "Command '['mysql', '-p', 'app']' failed",
        "A key starts with -----BEGIN " + "PRIVATE KEY----- and goes on from there.",
    ],
)
def test_look_alikes_are_kept(text):
    assert redact(text) == text


GIVEN_TO_A_COMMAND = [
    "job --user admin:{}",
    "job --proxy-user='admin:{}' run",
    "curl -su a:{} host",
    "curl -ua:{} host",
    'curl "https://h/?a=1&b=2" -u a:{}',
    "curl -d '{{\n  \"a\": 1;\n}}' -u a:{} host",
    "curl -b 'sid={}' host",
    "curl --cookie sid={} host",
    "htpasswd -b f me {}",
    "htpasswd -nbB me {}",
    "htpasswd -B -C 10 -cb .htpasswd me {}",
    "aws secretsmanager create-secret --name db --secret-string {}",
    "tool --db-password {} up",
    "keytool -storepass {0} -keypass {0}",
    "security add-generic-password -a me -s app -w {}",
    "ssh-keygen -t ed25519 -N '{}' -f id",
    "mysql -h db \\\n  -u root -p{}",
    "mysql -h db \\\r\n  -u root -p'{}' app",
    "docker login \\\n  -p {}",
    "tool --password \\\n  {}",
    'ssh box "mysql -p{}" && echo "done"',
    "mysql isn't up, so mysql -p{} doesn't work",
    "echo {} | wrangler secret put NAME",
    "echo -n '{}' | npx wrangler secret put NAME",
    "printf '%s' \"{}\" | gcloud secrets create db --data-file=-",
    "echo {} \\\n  | vercel env add DB production",
    "gh secret set NAME <<< {}",
    "fly secrets set DATABASE={0} OTHER={0}",
    "vault kv put secret/db value={}",
    "az keyvault secret set --name db --value {}",
    'dotnet user-secrets set "Db:Main" "{}"',
    "ngrok config add-authtoken {}",
    "Command '['tool', '--password', '{}']' returned non-zero exit status 1.",
    "Command '['mysql', '-u', 'root', '-p{}']' returned non-zero exit status 1.",
    "Command '['curl', '-u', 'a:{}', 'host']' timed out",
    "Command '['docker', 'login', '-p', '{}']' returned non-zero exit status 1.",
    'args: ["login","--password","{}"]',
    '{{"args":["--password","{}"]}}',
    "spawnargs: [\n  '--password',\n  '{}'\n]",
    '["htpasswd","-b","f","me","{}"]',
]
TOLD_IN_A_SENTENCE = [
    "the password is: {}",
    "The staging password is {}",
    "the password for the admin user is now {}, so try again",
    "use {} as the password",
    "try `{}` for the admin password",
    "I changed the password to {}",
    "the password was reset to {} and it works",
    "la contraseña es: {}",
    "la contraseña de producción es {}",
    "usa {} como contraseña",
    "cambié la contraseña a {}.",
]
ONLY_IF_NOT_A_WORD = [
    "curl -u {}: host",
    "http -a me:{} host",
    "log in with password {} please",
    "{} is the password",
    "password for ana: {}",
    "la clave es {}",
    "tool --token {}",
    "tool --api-key={}",
    "log in with admin / {}",
    "the staging login is ana@example.com/{} for now",
    "creds: ana / {}",
]
ONLY_IF_GENERATED = [
    "Incorrect API key provided: {}.",
    "Invalid token '{}'",
    "error: access key {} was not found",
    "use {} as the API key",
    "I rotated the token to {}",
    "tool --oauth2-bearer {}",
    "Command '['tool', '--token', '{}']' failed",
]
MADE_UP = [VALUE, "Winter2024!", "hunter2", "p@ss-W0rd"]


@pytest.mark.parametrize(
    ("shapes", "values"),
    [
        (GIVEN_TO_A_COMMAND, [*MADE_UP, "swordfish"]),
        (TOLD_IN_A_SENTENCE, [*MADE_UP, "swordfish", "correct-horse-battery", "48151623"]),
        (ONLY_IF_NOT_A_WORD, MADE_UP),
        (ONLY_IF_GENERATED, [VALUE, HASH]),
    ],
)
@pytest.mark.parametrize("written", [str, json.dumps, "It failed.\n{}\nWhy?".format])
def test_each_kind_of_telling_place(shapes, values, written):
    wrong = [
        redact(written(shape.format(value)))
        for shape in shapes
        for value in values
        if redact(written(shape.format(value))) != written(shape.format("[REDACTED]"))
    ]
    assert wrong == []


@pytest.mark.parametrize(
    "text",
    [
        "log in with Google / GitHub",
        "sign in with email/password",
        "the login is ana/fix-123",
        "login with sso/2FA",
        "tool --max-token 4096 --token-file a1.txt",
    ],
)
def test_what_only_looks_like_a_login_stays(text):
    assert redact(text) == text


def test_nested_data():
    data = {
        "a": [planted(), 3, None],
        "password": "two words",
        "api_key": VALUE,
        SECRETS[0].text: {"id": HASH},
    }
    assert redact_all(data) == {
        "a": [redact(planted()), 3, None],
        "password": "[REDACTED]",
        "api_key": "[REDACTED]",
        "[REDACTED]": {"id": HASH},
    }


WORDS = [
    "password",
    "TOKEN",
    "--secret",
    "://",
    "Bearer ",
    "[REDACTED]",
    "curl -u ",
    "mysql -p",
    VALUE,
    "\\n",
]
fragments = st.sampled_from([*WORDS, *"=:\"' \n@&;,\\a1", *(secret.text for secret in SECRETS)])


@settings(max_examples=500, deadline=None)
@given(st.lists(fragments | st.text(max_size=3), max_size=12).map("".join))
def test_redacting_twice_changes_nothing(text):
    assert redact(redact(text)) == redact(text)


@settings(deadline=None)
@given(st.text(), st.sampled_from(SECRETS), st.text())
def test_a_secret_on_its_own_line_goes_whatever_is_around_it(before, secret, after):
    assert leaks(redact(f"{before}\n{secret.text}\n{after}")) == []


@given(st.text("aAbé키 ", max_size=8))
def test_a_rule_is_tried_on_just_the_texts_that_hold_a_hint_of_any_length(text):
    hints = [[""], ["키"], ["ab"], ["aba", "é a"], ["abab"], ["aba "]]
    rules = [Rule(each, str(number), always) for number, each in enumerate(hints)]
    expected = [rule for rule in rules if any(hint in text.lower() for hint in rule.hints)]
    assert sorted(RuleIndex(rules).hinted_at(text), key=rules.index) == expected

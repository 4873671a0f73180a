import random
import string
import time

import pytest

from reviewlint.core.secrets import MASK, find_secrets, mask, mask_values

ALPHANUMERIC = string.ascii_letters + string.digits


def made_up(length, alphabet=ALPHANUMERIC):
    return "".join(random.Random(length).choices(alphabet, k=length))


def reported(text, **options):
    return [secret.kind for secret in find_secrets(text, **options) if secret.kind != "possible"]


def with_gutter(text, gutter):
    return "\n".join(gutter.format(n) + line for n, line in enumerate(text.split("\n"), 8))


GUTTERS = ["", "{}+", "{} ", "-", "+"]
HEADER = "-----BEGIN " + "PRIVATE KEY-----"
FOOTER = "-----END " + "PRIVATE KEY-----"
KEY_LINES = [made_up(64), "+" + made_up(63), "/" + made_up(62) + "+", "abcd=="]
TOKENS = [
    "ghp" + "_" + made_up(36),
    "github" + "_pat_" + made_up(22) + "_" + made_up(59),
    "glpat" + "-" + made_up(20),
    "AK" + "IA" + made_up(16, string.ascii_uppercase + "234567"),
    "sk-" + "ant-api03-" + made_up(40) + "-_" + made_up(50),
    "sk-" + made_up(48),
    "sk_" + "live_" + made_up(24),
    "xox" + "b-1234-5678-" + made_up(24),
    "AI" + "za" + made_up(35),
    "npm" + "_" + made_up(36),
    "hf" + "_" + made_up(34),
]
PASSWORDS = ["hunter" + "22", "Tr0ub4dor" + "!x", "blue-heron" + "-rises", made_up(24)]
# In each, § stands for the value.
FORMS = [
    'password = "§"',
    "db_password: str = '§'",
    'char password[] = "§";',
    'var dbPassword string = "§"',
    'password := "§"',
    "'password' => '§',",
    'config["PASSWORD"] = b"§"',
    'connect(user="app", passwd="§")',
    '{"client_secret":"§","id":1}',
    r'body = "{\"password\": \"§\"}"',
    '#define WIFI_PASSWORD "§"',
    "database:\n  password: §\n  port: 5432",
    "password: § # rotate",
    "password: |\n  §\nport: 1",
    "- name: DB_PASSWORD\n  value: §",
    "DB_PASS=§\r\nPORT=1",
    "export PGPASSWORD=§ && psql",
    "[client]\npassword = §",
    "spring.datasource.password=§",
    "<password>§</password>",
    "<Password><![CDATA[§]]></Password>",
    'const password =\n  "§";',
    "curl -s -u app:§ https://host",
    '<add key="Password" value="§" />',
    '"Server=db;User Id=app;Password=§;Encrypt=true"',
    '"Server=db;Pwd=§"',
    "mysql --password=§ app",
    "postgres://app:§@db.internal/app",
    "redis://:§@cache",
]
ORDINARY = [
    "password = request.form['password']",
    "self.password = password",
    "password = password1",
    "password = plaintext",
    "password: SecretStr",
    "password: string;",
    "token: Optional[OAuth2Token] = None",
    "login(user, password=new_password2, token=token1)",
    "secret = base64.b64decode(sha256_digest)",
    "token = tokens[i+1]",
    'if password == "hunter":',
    'api_key = os.environ["API_KEY"]',
    'PASSWORD_FIELD = "new_password1"',
    'TOKEN = "X-Auth-Token"',
    'fields = ["password", "username"]',
    'print("password: " + name + " is wrong")',
    "password: ${{ secrets.DB_PASSWORD }}",
    "PASSWORD=$(cat /run/secrets/db)",
    'url = f"postgres://{user}:{password}@{host}/app"',
    "PWD=/home/app",
    'TOKEN = r"[a-z0-9]{8}|x1y2z3"',
    "GOOGLE_CREDENTIALS=$HOME/key2.json",
    f'publicKeyToken="{made_up(16, "0123456789abcdef")}"',
    '"@inquirer/password": "^5.1.10"',
    '("username", "password1", "password2")',
    "'password' => 'Пароль'",
    'bypass = "always-allowed"',
    "# The password should never be logged.",
    'class="sk-admin-sidebar-collapsed-button-icon"',
    "disk-" + "encryptionstatusoverviewpanelheading",
    f'commit = "{made_up(40, "0123456789abcdef")}"',
    f'pem = "{HEADER}" + privateKeyContents + "{FOOTER}"',
    f'START = "{HEADER}"\nrun(command)\nEND = "{FOOTER}"',
]


@pytest.mark.parametrize("token", TOKENS, ids=lambda token: token[:4])
def test_token_is_reported_once_and_masked_whole(token):
    for form in ["§", 'call("§")', "token: §", r'"one\n§"', "https://x:§@host"]:
        text = form.replace("§", token)
        assert reported(text) == ["token"]
        assert mask(text) == form.replace("§", MASK)


@pytest.mark.parametrize("form", FORMS)
def test_password_is_masked_whole_behind_any_gutter(form):
    for gutter in GUTTERS:
        shown = with_gutter(form, gutter)
        for password in PASSWORDS:
            assert mask(shown.replace("§", password)) == shown.replace("§", MASK)


AWKWARD = {
    "aws_secret_access_key = §": made_up(20) + "/" + made_up(9) + "+" + made_up(9),
    "AWS_SECRET_ACCESS_KEY: §": "/" + made_up(39),
    "DB_PASSWORD=§": "a(b),c;d#e&f" + "]9",
    'password = "§"': r"it\"s 4 me, " + "really1",
    'passphrase = "§"': "correct horse " + "battery staple",
    "SECRET_KEY = '§'": "k2$x(9a!b%(c3&d#" + "e{f}4m7)q1",
    "API_KEY=§": made_up(24, string.ascii_lowercase),
    "password: §": "correct" + "horsebattery",
    "define('DB_PASSWORD', '§');": "hunter" + "22",
    "https://host/?access_token=§&page=2": made_up(30),
    "https://app:§@host/": "p@ss" + ":w0rd",
    "Authorization: Bearer §": made_up(30),
    "cookie §": ".".join(["eyJ" + made_up(20), "eyJ" + made_up(30), made_up(43)]),
    "client-key-data: §": made_up(6000),
    'İ = 1; secret = "§"': made_up(20),
}


@pytest.mark.parametrize("form", AWKWARD)
def test_awkward_value_is_masked_whole(form):
    assert mask(form.replace("§", AWKWARD[form])) == form.replace("§", MASK)


@pytest.mark.parametrize("joint", ["\n", "\r\n", "\n    ", r"\n", " ", '\\n" +\n  "', "\n// "])
def test_private_key_is_reported_once_and_masked_whole(joint):
    for gutter in GUTTERS:
        text = with_gutter(joint.join([HEADER, *KEY_LINES, FOOTER]) + "\nrun()", gutter)
        masked = with_gutter(joint.join([HEADER, *[MASK] * 4, FOOTER]) + "\nrun()", gutter)
        assert reported(text) == ["private-key"]
        assert mask(text) == masked


def test_encrypted_key_without_a_footer_is_masked():
    start = f"{HEADER}\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,0A1B\n\n"
    assert mask(f"{start}{KEY_LINES[0]}\nreturn x") == f"{start}{MASK}\nreturn x"


@pytest.mark.parametrize("code", ORDINARY, ids=range(len(ORDINARY)))
def test_ordinary_code_is_left_alone(code):
    for gutter in GUTTERS:
        assert mask(with_gutter(code, gutter)) == with_gutter(code, gutter)


@pytest.mark.parametrize(
    "text",
    ["ghp" + "_" + "x" * 36, "AK" + "IAIOSFODNN7EXAMPLE", f"{HEADER}\n" + "MIIEvQIBADANBgkq..."],
    ids=range(3),
)
def test_made_up_value_is_masked_but_not_reported(text):
    assert MASK in mask(text)
    assert reported(text) == []


@pytest.mark.parametrize(
    "form",
    [
        "DB_PASSWORD=§",
        "export MAIL_SECRET_KEY='§'",
        "api_token: §",
        "DATABASE_URL=postgres://app:§@db.internal/app",
        "//registry.internal/:_authToken=§",
        "machine host login app password §",
        "db:5432:app:app:§",
    ],
)
def test_credential_in_a_secret_file_is_reported(form):
    for password in PASSWORDS:
        assert len(reported(form.replace("§", password), secret_file=True)) == 1


@pytest.mark.parametrize(
    "line",
    [
        "API_URL=https://api.internal/v2",
        "TOKEN_URL=https://login.internal/token",
        "GIT_COMMIT=" + made_up(40, "0123456789abcdef"),
        "STRIPE_PUBLIC_KEY=" + made_up(30),
        "SSH_KEY=~/.ssh/deploy",
        "USE_AUTH=true",
        "DB_PASSWORD=",
        "DB_PASSWORD=changeme",
        "DB_PASSWORD=${DB_PASSWORD}",
    ],
    ids=range(9),
)
def test_public_value_in_a_secret_file_is_not_reported(line):
    assert reported(line + "\nPORT=8080", secret_file=True) == []


def test_mask_values_keeps_only_names():
    text = "export A=1\r\nb: two words\n\nx\n" + made_up(30) + "==\n"
    assert mask_values(text) == f"export A={MASK}\r\nb: {MASK}\n\n{MASK}\n{MASK}\n"


def test_masking_keeps_lines_and_is_idempotent():
    rng = random.Random(1)
    values = [*PASSWORDS, *TOKENS, "", "name"]
    pieces = [*FORMS, *ORDINARY, *KEY_LINES, HEADER, FOOTER, "§", "é\u2028"]
    for _ in range(500):
        lines = [piece.replace("§", rng.choice(values)) for piece in rng.choices(pieces, k=6)]
        text = with_gutter(rng.choice(["\n", "\r\n", " "]).join(lines), rng.choice(GUTTERS))
        masked = mask(text)
        assert masked.count("\n") == text.count("\n")
        assert mask(masked) == masked


@pytest.mark.parametrize(
    "unit",
    [
        "key=",
        "password=",
        'token="',
        "secret: a ",
        "<pwd>",
        HEADER,
        "://a:",
        "eyJ",
        "sk-",
        "ASIA",
        "mysql",
        "key.a()",
        "aB3/",
        "kind: Secret\n",
    ],
)
def test_hostile_input_takes_linear_time(unit):
    text = unit * (400_000 // len(unit))
    started = time.process_time()
    find_secrets(text, secret_file=True)
    mask_values(text)
    assert time.process_time() - started < 3

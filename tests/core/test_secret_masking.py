"""What is masked beyond plain assignments, and what stays readable. § stands for the value."""

import base64
import json
import random
import string

import pytest

from reviewlint.core.secrets import MASK, mask

HEX = "0123456789abcdef"
ALPHANUMERIC = string.ascii_letters + string.digits


def noise(seed, length=32, alphabet=ALPHANUMERIC):
    return "".join(random.Random(seed).choices(alphabet, k=length))


def b64(text):
    return base64.b64encode(text.encode()).decode()


PASSWORDS = ["hunter" + "2", "let" + "mein", "Tr0ub4dor" + "!x", noise(1, 14), noise(2)]
FALLBACKS = [
    'const p = process.env.DB_PASSWORD || "§";',
    "const p = process.env['JWT_SECRET'] ?? '§';",
    "const password = options.a ?? process.env.B ?? `§`;",
    'const apiKey =\n  process.env.SERVICE ||\n  "§";',
    'const p = env.DB_PASS\n  || "§";',
    'const p = process.env.DB_PASSWORD?.trim() || "§";',
    'connect({ password: process.env.X ? process.env.X : "§" })',
    'p = os.environ.get("DB_PASSWORD") or "§"',
    'p = os.getenv("DB_PASSWORD", "§")',
    'p = os.environ.get(\n    "SMTP_PASSWORD",\n    "§",\n)',
    'password = os.getenv("PG", "§")',
    'password = given if given else "§"',
    'p = config("SECRET_KEY", default="§")',
    'p = env.str("DB_PW", default="§")',
    'p = ini.get("db", "password", fallback="§")',
    'def connect(password: str | None = "§"):',
    'password: z.string().default("§"),',
    'my $p = $ENV{DB_PASSWORD} // "§";',
    'var k = Configuration["Jwt:Key"] ?? "§";',
    'password = coalesce(var.given, "§")',
    'password: str = Field(default="§")',
    'parser.add_argument("--password", help="of the admin", default="§")',
    'parser.add_argument(\n    "--password",\n    type=str,\n    default="§",\n)',
    'val p = System.getenv("DB_PASSWORD") ?: "§"',
    'var p = System.getenv().getOrDefault("DB_PASSWORD", "§");',
    'var p = Optional.ofNullable(System.getenv("DB_PASSWORD")).orElse("§");',
    'var p = Environment.GetEnvironmentVariable("DB_PASSWORD") ?? "§";',
    '@Value("${db.password:§}")',
    "password: ${PG:§}",
    'p = ENV.fetch("DB_PASSWORD", "§")',
    'p = ENV.fetch("DB_PASSWORD") { "§" }',
    'password: <%= ENV["PG"] || "§" %>',
    "@password ||= '§'",
    "'p' => env('DB_PASSWORD', '§'),",
    "$p = getenv('DB_PASSWORD') ?: '§';",
    "$p = $_ENV['DB_PASSWORD'] ?? '§';",
    'p := getEnv("DB_PASSWORD", "§")',
    'p := flag.String("password", "§", "of the admin")',
    'p := cmp.Or(os.Getenv("DB_PASSWORD"), "§")',
    'Password string `env:"PG" envDefault:"§"`',
    'let p = env::var("DB_PASSWORD").unwrap_or("§".into());',
    'let p = env::var("API_TOKEN")\n    .unwrap_or_else(|_| "§".to_string());',
    'let password = env::var("PG").ok().unwrap_or(String::from("§"));',
    "DB_PASSWORD: ${DB_PASSWORD:-§}",
    ': "${ADMIN_PASSWORD:=§}"',
    'run "${PASSWORD-§}"',
    "A=${A:-${DB_PASSWORD:-§}}",
    "url: postgres://app:${DB_PASSWORD:-§}@db/app",
    'p: {{ .Values.db.password | default "§" | quote }}',
    'p: {{ default "§" .Values.db.password }}',
    "p: \"{{ lookup('env', 'DB_PASSWORD') | default('§', true) }}\"",
    "p: ${{ secrets.DB_PASSWORD || '§' }}",
    'variable "db_password" {\n  description = "Of the admin"\n  type = string\n  default = "§"\n}',
    "admin_password:\n  required: false\n  default: §\n",
]
STATEMENTS = [
    "CREATE USER app WITH PASSWORD '§';",
    "alter role app with login encrypted password '§' valid until 'infinity';",
    "CREATE ROLE app\n  PASSWORD\n  E'§';",
    "CREATE USER 'app'@'%' IDENTIFIED BY '§';",
    "ALTER USER app IDENTIFIED WITH caching_sha2_password BY '§';",
    "CREATE USER app IDENTIFIED BY §;",
    'ALTER USER app IDENTIFIED BY "§";',
    "CREATE LOGIN app WITH PASSWORD = N'§';",
    "CREATE LOGIN app WITH PASSWORD='§', CHECK_POLICY=OFF;",
    "SET PASSWORD FOR 'app'@'%' = PASSWORD('§');",
    "run(\"CREATE USER app PASSWORD '§'\")",
    r"run('CREATE USER app PASSWORD \'§\'')",
    "EXECUTE 'CREATE USER app PASSWORD ''§''';",
]
COMMANDS = [
    "mysql -u root -p§ app",
    "mysqldump -h db -P 3306 -p'§' app > dump.sql",
    'test: ["CMD", "mysqladmin", "ping", "-p§"]',
    'run("mysql -uroot -p§")',
    "sshpass -p § ssh -p 2222 host",
    'sshpass -p "§" scp a host:',
    "docker login -u app -p § registry",
    "docker login \\\n  -u app \\\n  -p § \\\n  registry",
    'run(["docker", "login", "-u", "app", "-p", "§"])',
    "echo § | docker login -u app --password-stdin",
    "redis-cli -h cache -a § ping",
    "redis-server --requirepass §",
    "openssl enc -aes-256-cbc -pass pass:§ -in a",
    "openssl pkcs12 -export -passout 'pass:§'",
    "keytool -list -storepass § -keystore a.jks",
    "tool --password § --verbose",
    "tool --db-password=§ run",
    'run(["tool", "--password", "§"])',
    "args:\n  - --password\n  - §\n",
    "mongosh -u app -p § app",
    "sqlcmd -S db -U sa -P '§'",
    "ldapsearch -x -D cn=admin -w §",
    "htpasswd -bc users admin §",
    "kubectl create secret generic db --from-literal=password=§",
]
MANIFESTS = [
    "kind: Secret\nmetadata:\n  name: db\ndata:\n  a: §\ntype: Opaque\n",
    "data:\n  # rotated\n  a: '§' # monthly\nkind: Secret\nmetadata:\n  name: db\n",
    "kind: Secret\r\nstringData:\r\n  a.conf: |\r\n    §\r\n",
    "kind: ConfigMap\ndata:\n  a: b\n---\ndata:\n  a: §\nkind: Secret\n---\ndata:\n  a: b\n",
    "items:\n- data:\n    a: §\n  kind: Secret\n- data:\n    a: b\n  kind: ConfigMap\n",
    "kind: Secret\ndata:\n{{- if .Values.a }}\n  a: §\n{{- end }}\n  b: {{ .Values.b | b64enc }}\n",
    "kind: Secret\ndata: {a: §}\n",
    'kubectl apply -f - <<END\nkind: "Secret"\ndata:\n  a: §\nEND\n',
    *(
        json.dumps({"data": {"a": "§"}, "kind": "Secret"}, indent=n, ensure_ascii=False)
        for n in (None, 2)
    ),
]
COMMIT = noise(3, 40, HEX)
READABLE = [
    'const host = process.env.DB_HOST || "localhost";',
    'connect({ password, host: options.host || "localhost" })',
    'if (!token) throw new Error(message || "Unauthorized");',
    'const kind = token.type ?? "Bearer";',
    'sort_key = os.getenv("SORT_KEY", "created")',
    'label = translate("password", "Passwort")',
    'password = os.getenv("DB_PASSWORD", "")',
    'password = os.getenv("A") or os.getenv("DB_PASSWORD")',
    "${DB_PASSWORD:?must be set} ${TOKEN:0:8} ${PASSWORD:-$OTHER}",
    'add("--password")\nadd("--host", default="localhost")',
    "password:\n  required: true\nhost:\n  default: localhost\n",
    "CREATE USER app PASSWORD '%s'; CREATE USER b PASSWORD :'name';",
    "f\"ALTER USER app PASSWORD '{password}'\"",
    '"ALTER USER app PASSWORD \'" + password + "\'"',
    "# Each user is identified by their address.",
    "mysql -u root -p app",
    "mysql -P3306 --protocol=tcp -p$PASSWORD",
    "docker run --name mysql -p3306:3306 mysql && mkdir -p build",
    "docker login --password-stdin registry",
    "Give the --password option, or --password PASSWORD.",
    "psql --no-password reports",
    f"uses: actions/checkout@{COMMIT}",
    f"This reverts commit {COMMIT}.",
    f"object {COMMIT} is missing",
    f"'{COMMIT}' is not a commit",
    f"rev: {COMMIT}",
    f"https://github.com/acme/auth/blob/{COMMIT}/src/main.py",
    f"FROM alpine@sha256:{noise(4, 64, HEX)}",
    f"{noise(5, 64, HEX)}  tool.tar.gz",
    f'integrity="sha384-{noise(6, 64)}"',
    'id = "3f2b8c1e-7a4d-4e9b-b6c5-0d1e2f3a4b5c"',
    "new OAuth2X509CertificateThumbprintValidatorV2()",
    "TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256",
    "target/x86_64-unknown-linux-musl/release/k8s-ctl",
    "migrations/20240131T120501_add_2fa_to_users.sql",
    "github.com/acme/lib v0.0.0-20191010083416-a7dc8b61c822",
    f'ALPHABET = "{ALPHANUMERIC}"',
    "kind: ExternalSecret\ndata:\n  - secretKey: db\n",
]


@pytest.mark.parametrize("form", [*FALLBACKS, *STATEMENTS, *COMMANDS])
def test_a_password_is_masked_and_nothing_else(form):
    masked = form.replace("§", MASK)
    assert [mask(form.replace("§", value)) for value in PASSWORDS] == [masked] * len(PASSWORDS)
    assert mask(masked) == masked


@pytest.mark.parametrize("form", MANIFESTS)
def test_every_value_of_a_kubernetes_secret_is_masked(form):
    masked = form.replace("§", MASK)
    for value in PASSWORDS:
        assert mask(form.replace("§", b64(value))) == masked
    assert mask(masked) == masked


@pytest.mark.parametrize(
    "alphabet", [HEX, HEX.upper(), *(ALPHANUMERIC + more for more in ("", "+/", "-_"))]
)
@pytest.mark.parametrize("form", ['call("§")', "x: §", "a § b", "https://host/hooks/§?a=1"])
def test_a_long_random_literal_is_masked_under_any_name(form, alphabet):
    for seed in range(100):
        value = noise(seed, 32 + seed, alphabet)
        masked = mask(form.replace("§", value))
        assert not any(value[n : n + 12] in masked for n in range(len(value) - 11)), seed


@pytest.mark.parametrize("name", ["HASH_SALT", "commit_signing_key", "hmac_sha256", "value"])
def test_hex_is_a_digest_only_where_it_is_called_one(name):
    assert mask(f'{name} = "{COMMIT}"') == f'{name} = "{MASK}"'


@pytest.mark.parametrize("code", READABLE, ids=range(len(READABLE)))
def test_what_a_reviewer_needs_stays_readable(code):
    assert mask(code) == code


@pytest.mark.parametrize(
    ("path", "form"),
    [
        ("a.js", 'const p = process.env.DB_PASSWORD || "§";\n'),
        ("a.sql", "CREATE USER app WITH PASSWORD '§';\n"),
        ("a.tf", 'variable "db_password" {\n' + "  # note\n" * 6 + '  default = "§"\n}\n'),
        ("a.sh", "docker login \\\n" + "  --quiet \\\n" * 6 + "  -p §\n"),
        ("b.sh", "cat <<END\ndata:\n" + "  a: b\n" * 30 + "  z: §\nkind: Secret\nEND\n"),
    ],
)
def test_a_rotated_password_reaches_no_model(repo, run, model, path, form):
    old, new = PASSWORDS[:2]
    repo.commit({path: form.replace("§", old)})
    repo.write({path: form.replace("§", new)})
    run("check")
    assert MASK in model.requests[0].prompt
    assert old not in model.everything_sent and new not in model.everything_sent

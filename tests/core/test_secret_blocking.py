"""Which secrets block a change: content decides, and only a test fixture's path excuses it."""

import base64
import json
import random
import string
import textwrap


def noise(seed, length=20, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(seed).choices(alphabet, k=length))


def b64(data):
    return base64.b64encode(data if isinstance(data, bytes) else data.encode()).decode()


def pem(*rows):
    return "\n".join(
        [f"-----BEGIN {'PRIVATE'} KEY-----", *rows, f"-----END {'PRIVATE'} KEY-----\n"]
    )


ROWS = [b64(random.Random(seed).randbytes(48)) for seed in range(25)]
KEY = pem(*ROWS)
CIPHERTEXT = b64(random.Random(1).randbytes(60))


def blocked(repo, run, files):
    repo.stage(files)
    return {found["path"] for found in run.json("check", "--staged").findings if found["gates"]}


def test_a_real_key_blocks_whatever_words_are_in_its_path(repo, run):
    paths = """
        src/main/java/com/example/Keys.java src/main/java/it/acme/test/KeyTest.java examples/a.pem
        app/src/main/resources/spec/a.pem docs/tls.md demo/a.key it/a.key README.md localhost.key
        deploy/testing/a.key integration/a.key ab-test/a.key test-server.key latest/a.key a/t/a.key
    """.split()
    assert blocked(repo, run, dict.fromkeys(paths, KEY)) == set(paths)


def test_a_key_among_test_fixtures_is_low(repo, run):
    paths = """
        tests/a.pem src/test/java/com/example/Keys.java pkg/testdata/a.key pkg/tls_test.go t/a.key
        spec/fixtures/a.pem web/a.test.ts Acme.Tests/a.pem app/src/androidTest/a.pem test_tls.py
    """.split()
    repo.write(dict.fromkeys(paths, KEY))
    result = run.json("check")
    assert {f["path"]: f["severity"] for f in result.findings} == dict.fromkeys(paths, "low")
    assert result.code == 0


def test_an_abridged_key_does_not_block(repo, run):
    bodies = [(ROWS[0], ROWS[1], "...", ROWS[2]), (ROWS[0] + "…",), (ROWS[0], "<snip>")]
    bodies += [("X" * 64,) * 3, ("<your key>",), ("MIIEvQIBADANBgkqhkiG9w0B",)]
    assert blocked(repo, run, {f"{n}.md": pem(*body) for n, body in enumerate(bodies)}) == set()


def test_an_encoded_credential_blocks_once_and_is_sent_nowhere(repo, run, model):
    files = {
        "k8s/web.yaml": f"data:\n  server.pem: {b64(KEY)}\nkind: Secret\n",
        "a.py": f'BLOB = "{b64(KEY)}"\n',
        "wrapped.txt": textwrap.fill(b64(KEY), 64),
        "values.yaml": f"account: {b64(json.dumps({'private_key': KEY}))}\n",
        "url.yaml": f"kind: Secret\ndata:\n  a: {b64(f'amqp://a:{noise(1)}@mq.acme.io')}\n",
    }
    repo.write(files)
    assert sorted(f["path"] for f in run.json("check").findings if f["gates"]) == sorted(files)
    assert b64(KEY)[64:100] not in model.everything_sent


def test_a_random_password_in_a_url_blocks_if_the_host_is_real(repo, run):
    real = {
        "a.py": f"postgres://app:{noise(2)}@db.prod.acme.io/x",
        "docs/a.md": f"redis://:{noise(3, 12)}@10.2.3.4:6379",
        "examples/a.js": f"mongodb+srv://app:{noise(4)}@c0.example-corp.net",
        "a.go": f"app:{noise(20)}@tcp(db.acme.io:3306)/x",
        "a.properties": f"jdbc:postgresql://db.acme.io/x?user=app&password={noise(5)}",
    }
    hosts = ("localhost", "127.0.0.1", "db", "db.example.com", "a.test")
    harmless = {f"{host}.txt": f"postgres://app:{noise(6)}@{host}/x" for host in hosts}
    passwords = ("${PASSWORD}", "changeme", "myPassword123", "YOUR_PASSWORD", "<password>")
    harmless |= {f"{n}.txt": f"amqp://a:{one}@mq.acme.io" for n, one in enumerate(passwords)}
    harmless["tests/a.py"] = real["a.py"]
    assert blocked(repo, run, real | harmless) == set(real)


def test_ciphertext_references_and_settings_do_not_block(repo, run):
    documents = [
        f"kind: SealedSecret\nspec:\n  encryptedData:\n    password: Ag{CIPHERTEXT}",
        f"password: ENC[AES256_GCM,data:{CIPHERTEXT},iv:{noise(7)}=,type:str]",
        f"password: !vault |\n  $ANSIBLE_VAULT;1.1;AES256\n  {noise(8, 80, string.digits)}",
        f"password: '{{cipher}}{CIPHERTEXT}'",
        "kind: ExternalSecret\ndata:\n- secretKey: db-password\n  remoteRef:\n    key: prod/db",
        "kind: ExternalSecret\ndata:\n- secretKey: DATABASE_URL\n- secretKey: smtp_user_name",
        "- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:\n      name: db-1\n      key: admin",
        "existingSecret: postgres-prod\nsecretName: web-tls\nimagePullSecret: registry",
        f"kind: Secret\ndata:\n  password: {b64('changeme')}\n  mode: {b64('fast')}",
    ]
    lines = [
        f"DB_PASSWORD=ENC({CIPHERTEXT})",
        f'DOTENV_PUBLIC_KEY="{noise(9, 66)}"\nDB_PASSWORD="encrypted:{CIPHERTEXT}"',
        "DB_PASSWORD=op://prod/db/password",
        "DB_PASSWORD=vault:secret/data/db#password",
        "DB_PASSWORD=ref+awssecrets://prod/db",
        "DB_SECRET=arn:aws:secretsmanager:eu-west-1:123456789012:secret:db-a1B2c3",
        "API_KEY=projects/acme/secrets/api/versions/3",
        "DB_PASSWORD_FILE=/run/secrets/db\nTLS_KEY=certs/server2.pem",
        f"NEXT_PUBLIC_SEARCH_API_KEY={noise(10, 32)}\nVITE_ANON_KEY={noise(11, 32)}",
        f"NEXT_PUBLIC_MAPS_KEY={'AI'}za{noise(12, 35)}",
        f"STRIPE_KEY=pk_live_{noise(13, 24)}",
        "SESSION_STORAGE_KEY=myapp\nREDIS_KEY=app:jobs:v2\nSORT_KEY=created_at\nUSE_AUTH=basic",
    ]
    files = {f"{n}/secrets.yaml": f"{text}\n" for n, text in enumerate(documents)}
    files |= {f"{n}/.env.production": f"{text}\n" for n, text in enumerate(lines)}
    files["config/credentials.yml.enc"] = f"{CIPHERTEXT}--{noise(14, 16)}--{noise(15, 22)}=="
    assert blocked(repo, run, files) == set()


def test_a_credential_in_a_secret_file_still_blocks(repo, run):
    login = json.dumps({"auths": {"ghcr.io": {"auth": b64(f"app:{noise(16)}")}}})
    files = {
        "examples/.env": f"SESSION_KEY={noise(17)}\n",
        "a/.env": f"NEXT_PUBLIC_CLIENT_SECRET={noise(18)}\n",
        "b/.env": f"A=ENC({CIPHERTEXT})\nDB_PASSWORD=sunshine\n",
        "a/secret.yaml": f"kind: Secret\ndata:\n  password: {b64('sunshine')}\n",
        "b/secret.yaml": f"kind: Secret\ndata:\n  .dockerconfigjson: {b64(login)}\n",
        "config/master.key": noise(19, 32, "0123456789abcdef"),
    }
    assert blocked(repo, run, files) == set(files)

"""A mask makes no two secrets equal, and only a word about that very secret waives one."""

import random
import re
import string
from pathlib import Path

import pytest

from tests.github.hub import NUMBER, TOKEN, Hub
from tests.support.repos import DEFECT, flawed, start

CONFIG = ".reviewlint/config.toml"
COMMIT, RANGE = ("check", "--commit", "HEAD"), ("check", "--from", "main")


def noise(seed, length):
    return "".join(random.Random(seed).choices(string.ascii_letters + string.digits, k=length))


def token(seed):
    return f'T = "gh{"p"}_{noise(seed, 36)}"\n'


def password(seed):
    return f"DB_PASSWORD={('blue-heron', 'grey-goose', 'wild-swans')[seed]}\n"


def key(seed):
    """As with OpenSSH's keys, the first line is the same in all."""
    rows = "\n".join(noise(row and seed * 10 + row, 64) for row in range(6))
    return f"-----BEGIN {'PRIVATE'} KEY-----\n{rows}\n-----END {'PRIVATE'} KEY-----\n"


KINDS = pytest.mark.parametrize(
    ("path", "secret"),
    [("a.py", token), (".env", password), ("deploy/id_ed25519", key)],
    ids=["token", "password", "key"],
)


def write_baseline(repo, run):
    run("scan", "--format", "json", "--output", "baseline.json")
    repo.commit({CONFIG: 'baseline = "baseline.json"\n'})


@KINDS
def test_a_baseline_knows_a_value_and_not_its_place(repo, run, path, secret):
    repo.commit({path: secret(0)})
    write_baseline(repo, run)
    repo.commit({path: f"# moved down\n{secret(0)}"})
    assert run("scan").code == 0
    repo.commit({path: f"# moved down\n{secret(1)}"})
    assert (run(*COMMIT).code, run("scan").code) == (1, 1)
    repo.commit({path: secret(2) + secret(0)})
    assert [f["baseline_state"] for f in run.json("scan").findings] == ["new", "unchanged"]


def test_of_two_secrets_on_one_line_only_the_replaced_one_is_new(repo, run):
    repo.commit({"a.py": f"{token(0)[:-1]}; {token(1)}"})
    write_baseline(repo, run)
    repo.commit({"a.py": f"{token(0)[:-1]}; {token(2)}"})
    assert [f["baseline_state"] for f in run.json(*COMMIT).findings] == ["unchanged", "new"]


def test_a_baseline_of_the_first_release_covers_the_values_that_it_knew(repo, run):
    known = {"a.py": token(0), ".env": password(0), "src/com/example/id_rsa": key(0)}
    repo.commit(known)
    stored = Path(__file__).parents[1] / "stored" / "secrets-baseline.json"
    repo.commit({"baseline.json": stored.read_bytes(), CONFIG: 'baseline = "baseline.json"\n'})
    repo.commit({path: f"# moved down\n{text}" for path, text in known.items()})
    assert [f["baseline_state"] for f in run.json("scan").findings] == ["unchanged"] * 3
    repo.commit(dict(zip(known, (token(1), password(1), key(1)), strict=True)))
    assert [f["baseline_state"] for f in run.json(*COMMIT).findings] == ["new"] * 3


def test_in_a_shallow_clone_a_password_that_cannot_be_compared_is_new(repo, run, tmp_path):
    repo.commit({"a.py": token(0), ".env": password(0), "b/.env": password(1)})
    write_baseline(repo, run)
    repo.commit({"a.py": f"\n{token(0)}", ".env": f"\n{password(0)}"})
    result = run.json("scan", cwd=repo.clone(tmp_path / "shallow", "--depth=1").root)
    assert [f["path"] for f in result.findings if f["gates"]] == [".env"]
    assert "The baseline may know the secrets in .env" in result.json["notes"][0]


def test_a_report_says_nothing_about_a_weak_password(tmp_path, run):
    def report(seed):
        repo = start(tmp_path / str(seed), {".env": password(seed)})
        return run.json("scan", ".env", cwd=repo.root).json

    one, other = report(0), report(1)
    assert one["findings"] == other["findings"] != []
    assert one | {"manifest": None} == other | {"manifest": None}


@KINDS
@pytest.mark.parametrize("how", ["commit", "write"])
def test_compare_tells_values_apart(repo, run, path, secret, how):
    def fates(text):
        getattr(repo, how)({path: text})
        run("scan", "-f", "json", "-o", "../after.json")
        compared = run.json("compare", "../before.json", "../after.json")
        return compared.code, {fate: len(found) for fate, found in compared.json.items() if found}

    getattr(repo, how)({path: secret(0)})
    run("scan", "-f", "json", "-o", "../before.json")
    assert fates(f"# moved down\n{secret(0)}") == (0, {"persisting": 1})
    assert fates(secret(1)) == (1, {"new": 1, "resolved": 1})


def test_a_pattern_finding_on_a_masked_line_is_new_with_another_value(repo, run):
    def code(seed):
        return flawed("a", 8).replace("ls {name}", f"ls {{name}} {token(seed)[5:-2]}")

    repo.commit({"a.py": code(0)})
    write_baseline(repo, run)
    repo.commit({"a.py": code(1)})
    assert [f["baseline_state"] for f in run.json(*COMMIT).findings] == ["new", "new"]


@KINDS
def test_a_thread_is_about_one_value(repo, run, path, secret):
    repo.git("switch", "-qc", "feature")
    hub = Hub(repo)

    def push(text):
        repo.commit({path: text})
        run(*RANGE)
        env = hub.env | {"GITHUB_TOKEN": TOKEN}
        return run("publish", "last", "--pr", NUMBER, env=env).out

    try:
        assert "1 new comment," in push(secret(0))
        assert "0 new comments, 1 already there" in push(f"# moved down\n{secret(0)}")
        assert "1 new comment," in push(secret(1))
    finally:
        hub.close()


@KINDS
def test_a_secret_that_was_added_and_removed_again_blocks_until_it_is_waived(
    repo, run, path, secret
):
    repo.git("switch", "-qc", "topic")
    added = repo.commit({path: secret(0)})
    repo.commit({path: f"# a remark\n{secret(0)}"})
    repo.git("rm", "-q", path)
    repo.commit({})
    (found,) = run.json(*RANGE).findings
    assert (found["commit"], found["path"], found["gates"]) == (added, path, True)
    blocked = run(*RANGE)
    assert (blocked.code, f"Commit {added[:12]} added it" in " ".join(blocked.out.split())) == (
        1,
        True,
    )
    assert secret(0).split("\n")[-2][-12:-1] not in blocked.out

    assert "git commit --allow-empty" in run("merge", "last", "-f", "markdown").out
    waiver = re.search(r"git commit --allow-empty -m '(.*)'", blocked.out)[1]
    repo.git("commit", "-q", "--allow-empty", "-m", waiver)
    assert "needs a reason" in run(*RANGE).out
    repo.git("commit", "-q", "--allow-empty", "-m", waiver.replace("<reason>", "revoked today"))
    waived = run(*RANGE)
    assert (waived.code, "revoked today" in waived.out) == (0, True)
    assert waived.out.splitlines()[-1].startswith("Passed with 1 blocking finding waived by this")
    assert run(*RANGE, "--new-suppressions", "gate").code == 1
    assert run(*RANGE, "--new-suppressions", "gate", "--baseline", "last").code == 0

    repo.commit({path: secret(1)})
    repo.commit({path: "\n"})
    assert run(*RANGE).code == 1


def test_history_is_read_through_merges_and_shards(repo, run):
    repo.git("switch", "-qc", "side")
    repo.commit({"side.py": token(0)})
    repo.commit({"side.py": token(1)})
    repo.git("switch", "-qc", "topic", "main")
    repo.commit({"a.py": "a = 1\n"})
    repo.git("merge", "-q", "--no-commit", "side")
    repo.commit({"merge.py": token(2)})
    repo.git("rm", "-q", "side.py", "merge.py")
    repo.commit({})
    paths = sorted(f["path"] for f in run.json(*RANGE).findings)
    assert paths == ["merge.py", "side.py", "side.py"]
    for shard in (1, 2):
        run(*RANGE, "--shard", f"{shard}/2", "-f", "json", "-o", f"../{shard}.json")
    assert len(run.json("merge", "../1.json", "../2.json").findings) == 3
    run(*RANGE)
    assert len(run.json(*RANGE, "--resume", "last").findings) == 3
    assert run(*RANGE, "a.py").code == 0


def test_history_blames_a_change_only_for_what_it_alone_published(repo, run):
    repo.commit({"old.py": token(0), CONFIG: 'exclude = "fixtures"'})
    repo.git("switch", "-qc", "topic")
    waived = f"{token(3)[:-1]}  # reviewlint: ignore[secret-token] made up\n"
    repo.commit({"copy.py": token(0), "a.py": token(1), "fixtures/f.py": token(2), "w.py": waived})
    repo.git("rm", "-q", "old.py", "copy.py", "a.py", "fixtures/f.py", "w.py")
    repo.commit({"b.py": token(1)})
    result = run.json(*RANGE)
    assert [(f["path"], f["commit"]) for f in result.findings] == [("b.py", None)]
    assert [f["path"] for f in result.json["dismissed"]] == ["w.py"]


@pytest.mark.parametrize("selection", [(), ("--commit", "HEAD")], ids=["local", "commit"])
@pytest.mark.parametrize(
    ("comment", "code"),
    [
        ("ignore[security] fine", 1),
        ("ignore-file", 1),
        ("ignore-file[security] fine", 1),
        ("ignore[secret-token] made up", 0),
        ("ignore-file[secret-token] made up", 0),
    ],
)
def test_only_a_suppression_that_names_the_rule_silences_a_secret(
    repo, run, selection, comment, code
):
    repo.commit({"a.py": f"# reviewlint: {comment}\n"})
    (repo.commit if selection else repo.write)({"a.py": f"# reviewlint: {comment}\n{token(0)}"})
    result = run("check", *selection)
    assert result.code == code
    assert ("only a suppression that names `secret-token`" in result.out) == bool(code)


@pytest.mark.parametrize("selection", [(), ("--staged",), ("--commit", "HEAD")], ids=str)
def test_a_run_that_passes_by_a_waiver_is_never_called_clean(repo, run, selection):
    def last_line(text):
        repo.stage({"a.py": text})
        if "HEAD" in selection:
            repo.commit({})
        line = run("check", *selection).out.splitlines()[-1]
        repo.git("commit", "-q", "--allow-empty", "-m", "Change")
        return line.partition(":")[0]

    comment = "    # reviewlint: ignore[security] a constant\n"
    waived = flawed("a", 8).replace(DEFECT, comment + DEFECT)
    assert last_line(waived) == "Passed with 1 blocking finding waived by this change"
    assert last_line(waived.replace("ls ", "cat ")) == "Clean"
    header = "# reviewlint: ignore[secret-token] made up\n"
    last_line(header + token(0))
    assert last_line(header + token(1)) == "Passed with 1 blocking finding waived by this change"
    assert "waived by this change" in run("merge", "last", "-f", "markdown").out
    assert run.json("merge", "last").json["dismissed"][0]["waived"]

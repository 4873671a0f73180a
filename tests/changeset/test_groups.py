import random
import re

from reviewlint.changeset.filter import ChangedFile
from reviewlint.changeset.groups import GROUP_TOKENS, make_groups
from reviewlint.changeset.rows import Row
from reviewlint.core.change import FileChange
from tests.support.repos import many_lines


def test_a_small_change_is_one_group_and_preview_asks_no_model(repo, run, model):
    repo.commit({".reviewlint/rules.yaml": "rules: [{id: small-steps, rule: Keep it small.}]"})
    repo.write({"a/one.py": "a = 1\n", "b/two.go": "package b\n", "yarn.lock": "x\n"})
    preview = run.json("preview").json
    assert [group["files"] for group in preview["groups"]] == [["a/one.py", "b/two.go"]]
    assert preview["groups"][0]["rules"] == ["small-steps"]
    text = run("check", "--preview")
    assert (text.code, model.requests) == (0, [])
    assert "skipped (lock file): yarn.lock" in text.out
    assert f"about {preview['estimated_tokens']:,} input tokens" in text.out


def test_neighbours_stay_together(repo, run):
    repo.write({f"{d}/{n}.py": many_lines(f"{d}{n}", 250) for d in "abc" for n in range(4)})
    groups = [group["files"] for group in run.json("preview").json["groups"]]
    assert groups == [[f"{d}/{n}.py" for n in range(4)] for d in "abc"]


def test_an_oversize_file_is_split_within_max_tokens_and_every_line_is_sent_once(repo, run, model):
    repo.commit({"big.py": many_lines("old", 700)})
    repo.write({"big.py": many_lines("new", 900) + f"wide = '{'é' * 20_000}'\n"})
    result = run.json("check", "--no-cache", "--max-tokens", "3000")
    assert (result.code, result.files) == (0, {"big.py": "reviewed"})
    sent = model.everything_sent
    assert len(set(re.findall(r"(?m)^-old_\d+", sent))) == sent.count("-old_") == 700
    assert len(set(re.findall(r"(?m)^(\d+)\+new_", sent))) == sent.count("+new_") == 900
    assert sent.count("é") == 20_000
    assert max(len(asked.text.encode()) for asked in model.requests) <= 3000 * 4


def test_rules_that_leave_no_room_for_code_are_refused(repo, run, model):
    repo.write(
        {"a.py": "a = 1\n", ".reviewlint/rules.yaml": f"rules: [{{rule: {'word ' * 2000}}}]"}
    )
    result = run("check", "--max-tokens", "2000")
    assert (result.code, model.requests) == (2, [])
    assert "Raise --max-tokens" in result.err


def test_one_edit_regroups_little():
    rng = random.Random(3)
    sizes = {
        f"pkg{rng.randrange(12)}/sub{rng.randrange(5)}/f{n}.py": int(rng.expovariate(1 / 2000)) + 40
        for n in range(500)
    }

    def grouped(sizes):
        files = [
            ChangedFile(FileChange(path, None, None), hunks=((Row(1, "+", "x" * sizes[path]),),))
            for path in sorted(sizes)
        ]
        groups = make_groups(files, lambda files: GROUP_TOKENS)
        return {tuple((p.file.path, p.tokens) for p in group) for group in groups}

    before, total = grouped(sizes), sum(sizes.values()) / 4
    assert max(sum(tokens for _, tokens in group) for group in before) <= GROUP_TOKENS
    redone = []
    for path in rng.sample(sorted(sizes), 60):
        after = grouped({**sizes, path: sizes[path] + rng.randrange(4, 800)})
        redone.append(sum(tokens for group in after - before for _, tokens in group) / total)
    assert sorted(redone)[56] < 0.1

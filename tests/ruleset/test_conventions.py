"""The instruction files that teams already have, each under its own tool's scoping."""

import pytest

from tests.support.model import finding
from tests.support.secrets import TOKEN

RULE = "Money must never be a float."
STEPS = "".join(f"- Step {n}: run `npm install thing{n}` again.\n" for n in range(400))


def front(fields):
    return f"---\n{fields}\n---\n{RULE}\n"


def coderabbit(glob):
    return f"reviews:\n  path_instructions:\n  - path: '{glob}'\n    instructions: {RULE}\n"


@pytest.fixture
def told(repo, run, model):
    """What the model is told of web/pay.py, when the base holds these files."""

    def told(files, *args):
        repo.commit(files)
        repo.commit({"web/pay.py": f"price = {len(model.requests)}.5\n"})
        assert run("check", "--commit", "HEAD", *args).code == 0
        return model.requests[-1].system

    return told


@pytest.mark.parametrize(
    ("path", "text", "applies"),
    [
        ("web/AGENTS.md", RULE, True),
        ("api/AGENTS.md", RULE, False),
        ("Claude.md", f"\ufeff{RULE}\r\n", True),
        ("web/review.md", RULE, False),
        ("web/REVIEW.md", RULE, True),
        ("web/.claude/CLAUDE.md", RULE, True),
        ("CLAUDE.md", f"<!-- {RULE} -->", False),
        (".claude/rules/a/money.md", RULE, True),
        (".claude/rules/m.md", front("paths: *.py"), True),
        (".claude/rules/m.md", front('paths:\n  - "api/**"\n  - web/*.{ts,py}'), True),
        (".claude/rules/m.md", front("paths: [api/**]"), False),
        (".claude/rules/m.md", front("globs: api/**"), True),
        ("web/.claude/rules/m.md", front("paths: /pay.py"), True),
        (".cursor/rules/m.mdc", front("description: a: b\nglobs: *.ts,**/*.{js, py}"), True),
        (
            ".cursor/rules/m.mdc",
            front("globs: *.ts\nalwaysApply: true").replace("\n", "\r\n"),
            True,
        ),
        (".cursor/rules/m.mdc", front("globs: *.ts\nalwaysApply: false"), False),
        (".cursor/rules/m.mdc", front("description: Money\nglobs:\nalwaysApply: false"), False),
        (".cursorrules", RULE, True),
        ("web/.cursor/BUGBOT.md", RULE, True),
        (".github/copilot-instructions.md", RULE, True),
        (".github/instructions/m.instructions.md", front('applyTo: "**/*.ts, **/*.py"'), True),
        (".github/instructions/m.instructions.md", front('applyTo: "*.py"'), False),
        (
            ".github/instructions/m.instructions.md",
            front("applyTo: **\nexcludeAgent: code-review"),
            False,
        ),
        (".gemini/styleguide.md", RULE, True),
        (".coderabbit.yaml", coderabbit("web/**"), True),
        (".coderabbit.yml", coderabbit("*.py"), False),
    ],
)
def test_scoping(told, path, text, applies):
    assert (RULE in told({path: text})) == applies


def test_imports_and_links_reach_only_tracked_files_that_may_be_sent(repo, run, model):
    names = (
        "docs/a.md",
        "docs/b.md",
        "docs/linked.md",
        "docs/quoted.md",
        "private/c.md",
        "ignored.md",
    )
    files = {name: f"Text of {name}.\n" for name in names}
    files["docs/a.md"] += f"See @b.md and @../CLAUDE.md. The key is {TOKEN}\n"
    imports = "@docs/a.md @private/c.md @ignored.md @.env @../outside.md `@docs/quoted.md`"
    (repo.root.parent / "outside.md").write_text("Text of outside.")
    repo.commit(
        {
            **files,
            "CLAUDE.md": f"{imports}\n[Style](docs/linked.md#top)\n",
            ".env": "Text of env",
            ".gitignore": "ignored.md\n",
        }
    )
    repo.write({"a.py": "a = 1\n"})
    run("check", "--exclude", "private")
    system = model.requests[0].system
    assert [name for name in names if f"Text of {name}" in system] == list(names[:3])
    assert (system.count("Text of"), TOKEN in system) == (3, False)


def test_the_same_text_is_sent_once_and_symbolic_links_are_followed(repo, told):
    (repo.root / "CLAUDE.md").symlink_to("AGENTS.md")
    (repo.root / ".claude").mkdir()
    (repo.root / ".claude/rules").symlink_to("../shared")
    system = told({"AGENTS.md": RULE, ".cursorrules": RULE, "shared/a.md": "Avoid globals."})
    assert (system.count(RULE), "Avoid globals." in system) == (1, True)


def test_an_override_replaces_its_sibling(told):
    assert RULE not in told({"AGENTS.md": RULE, "AGENTS.override.md": "Other."})


def test_conventions_come_before_set_up_and_the_cut_is_shown(repo, run, told):
    system = told({"AGENTS.md": f"## Set-up\n{STEPS}\n## Coding conventions\n{RULE}\n"})
    assert f"@@ 404\n{RULE}" in system and "Step 399" not in system
    assert "did not fit, from AGENTS.md" in run("check", "--commit", "HEAD", "--no-cache").out
    for args in (("preview", "--commit", "HEAD", "--no-cache"), ("rules", "check", "web/pay.py")):
        assert "AGENTS.md: sent Set-up; Coding conventions | cut Set-up" in run(*args).out
    assert "Step 399" in told({"x.txt": "x"}, "--convention-tokens", 9000)


FILLER = "".join(f"- Module {n} holds the parts of feature {n}.\n" for n in range(400))
SAMPLE = "```python\n" + "total = add(total, item)  # always so\n" * 60 + "```\n"
DEMANDS = "".join(f"- Rule {n}: you must always mind case {n}.\n" for n in range(400))


@pytest.mark.parametrize(
    "text",
    [
        f"## Layout\n{FILLER}## Must check (block the PR otherwise)\n{RULE}",
        f"## Layout\n{FILLER}## Payment workflow\n{RULE}",
        f"## Layout\n{FILLER}## Constraints\n- {RULE}\n- Run `npm test`.\n- Run `npm run lint`.",
        f"## Layout\n{FILLER}## {RULE}\n## More\nText.",
        f"## Layout\n{FILLER}# Money {'and so on ' * 30}{RULE}",
        "## Layout\n" + FILLER.replace("feature 7", "what you should see") + f"## Money\n{RULE}",
        f"# Releasing\n## Rules\n{DEMANDS}# Money\n{RULE}",
        f"## Other\n{DEMANDS}## Coding conventions\n{RULE}",
        "## Style\n" + "".join(f"Prefer way {n}.\n{SAMPLE}" for n in range(9)) + RULE,
        f"## Set-up\n```markdown\n```sh\nls\n```\n```\n{STEPS}## Style\n{RULE}",
    ],
    ids=range(10),
)
def test_a_convention_keeps_its_place(told, text):
    assert RULE in told({"AGENTS.md": text})


def test_a_duty_that_comes_with_a_change_is_a_convention(told):
    duty = "When adding a flag, update the completions."
    assert duty in told({"AGENTS.md": f"## Layout\n{FILLER}## Completions\n{duty}"})


def test_files_of_equal_standing_take_turns(told):
    assert RULE in told({".claude/rules/a.md": DEMANDS, ".claude/rules/z.md": RULE})


def test_a_long_guide_for_reviewers_does_not_put_its_background_first(told):
    assert RULE in told({".gemini/styleguide.md": FILLER, "AGENTS.md": RULE})


def test_a_guide_that_is_only_named_is_read(told):
    files = {"docs/code-style.md": RULE, "docs/plans.md": "Never mind."}
    system = told({**files, "AGENTS.md": "See `docs/code-style.md` and docs/plans.md."})
    assert RULE in system and "Never mind" not in system


def test_pointers_and_front_matter_are_not_sent_and_a_linked_file_only_once(told):
    link = "---\nglobs: {}\n---\nSee [money](mdc:docs/m.mdc).\n"
    system = told(
        {
            "CLAUDE.md": "@AGENTS.md\n",
            "AGENTS.md": "- [Top](#top)\n\nAvoid globals.",
            ".cursor/rules/a.mdc": link.format("*.py"),
            ".cursor/rules/b.mdc": link.format("web/**"),
            "docs/m.mdc": front("owner: payments"),
        }
    )
    assert system.count(RULE) == 1
    assert not any(text in system for text in ("@AGENTS.md", "#top", "owner: payments"))


def test_coderabbits_instructions_keep_their_lines(told):
    entry = "  - path: '{}'\n    instructions: >-\n      # Money\n      {}\n"
    entries = entry.format("api/**", "Other.") + entry.format("web/**", RULE)
    assert f"@@ 10\n{RULE}" in told(
        {".coderabbit.yaml": f"reviews:\n  path_instructions:\n{entries}"}
    )


def test_the_nearest_file_gets_the_room_first(told):
    assert RULE in told({"AGENTS.md": DEMANDS, "web/AGENTS.md": RULE})


@pytest.mark.parametrize(
    ("setting", "expected"),
    [
        ("false", []),
        ('"off"', []),
        ("[]", []),
        ('"!CLAUDE.md"', ["AGENTS.md"]),
        ('["docs/s.md", "CLAUDE.md"]', ["CLAUDE.md", "docs/s.md"]),
    ],
)
def test_a_setting_chooses_the_files(told, setting, expected):
    files = {name: f"Text of {name}" for name in ("AGENTS.md", "CLAUDE.md", "docs/s.md")}
    system = told({**files, ".reviewlint/config.toml": f"conventions = {setting}"})
    assert [name for name, text in files.items() if text in system] == expected


def test_a_finding_cites_its_convention(repo, run, model):
    repo.commit({"AGENTS.md": f"# Rules\n\n{RULE}\n"})
    repo.write({"pay.py": "price = 1.5\n"})
    model.finds(
        finding(
            "pay.py",
            "price = 1.5",
            evidence=[{"path": "AGENTS.md", "code": RULE, "note": "the rule"}],
        )
    )
    assert "see: AGENTS.md:3" in run("check").out
    assert "ask only whether it is broken" in model.requests[-1].prompt


def test_builtin_reads_none_and_their_number_starts_no_more_processes(repo, run, model, tmp_path):
    def processes():
        repo.commit({"web/pay.py": f"price = {len(model.requests)}\n"})
        (log := tmp_path / "trace").write_text("")
        run("check", "--commit", "HEAD", env={"GIT_TRACE": str(log)})
        return log.read_text().count("built-in: git")

    repo.commit({"web/pay.py": "a = 1\n"})
    few = processes()
    repo.commit({f".claude/rules/{n}.md": f"Rule {n}, and @{n + 1}.md" for n in range(40)})
    assert processes() == few > 0
    env = {"PYTHONPROFILEIMPORTTIME": "1", "REVIEWLINT_ENGINE": "builtin"}
    assert (
        "conventions.discovery"
        not in run("check", "--commit", "HEAD", env=env, own_process=True).err
    )

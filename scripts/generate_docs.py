"""Write docs/builtin-rules.md from the rules themselves. Run it with `make docs`."""

from pathlib import Path

from reviewlint.ruleset import builtin
from reviewlint.ruleset.records import Rule

PAGE = Path(__file__).parents[1] / "docs" / "builtin-rules.md"
INTRODUCTION = """\
# Built-in rules

Generated from `rules/` by `make docs`. Turn a rule off with `disable`, or replace it with a rule
of the same id: see [Rules](rules.md). `<+>` in an example splits a made-up credential.
"""


def page() -> str:
    patterns = builtin.all_patterns()
    heading = f"## {len(patterns)} pattern and secret rules\n"
    fixing = ", ".join(f"[{rule.id}](#{rule.id})" for rule in patterns if rule.fix is not None)
    fixes = f"These suggest a fix, for the forms in which the repair is mechanical: {fixing}.\n"
    return "\n".join([INTRODUCTION, heading, fixes, *map(_entry, patterns)])


def _entry(rule: Rule) -> str:
    facts = ", ".join(filter(None, (rule.severity, rule.category, str(rule.cwe or ""))))
    bad, good = rule.examples.match[0].strip(), rule.examples.no_match[0].strip()
    # An example that its fix leaves as it is shows a form that gets no suggestion.
    pairs = zip(rule.examples.match, rule.examples.fixed, strict=False)
    bad, fixed = next(((old.strip(), new.strip()) for old, new in pairs if old != new), (bad, ""))
    fix = f"fixed to:\n{_indented(fixed)}\n" if fixed else ""
    return (
        f"### {rule.id}\n\n{rule.title} ({facts}). Files: {_scope(rule)}. {rule.help}\n\n"
        f"```text\nreported:\n{_indented(bad)}\n{fix}not reported:\n{_indented(good)}\n```\n"
    )


def _scope(rule: Rule) -> str:
    scope = ", ".join([f"`{glob}`" for glob in rule.path] or rule.language) or "all"
    excluded = ", ".join(f"`{glob}`" for glob in rule.exclude)
    return f"{scope}, except {excluded}" if excluded else scope


def _indented(code: str) -> str:
    escaped = code.encode("ascii", "backslashreplace").decode()
    return "\n".join(f"    {line}".rstrip() for line in escaped.split("\n"))


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")

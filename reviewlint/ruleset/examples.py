"""Run the examples that a rule carries."""

from reviewlint.core.literals import words_in
from reviewlint.ruleset.applying import Subject
from reviewlint.ruleset.records import Rule
from reviewlint.ruleset.validation import languages_of
from reviewlint.syntax.search import PatternError

# Splits a made-up credential in an example, so that the rule file itself holds none.
_JOINT = "<+>"


def example_failures(rule: Rule) -> list[str]:
    """What went wrong. An example must behave as stated in every language of its rule."""
    languages: list[str | None] = [*languages_of(rule)] or [None]
    if rule.pattern is not None and languages == [None]:
        return ["its examples cannot be parsed: set `language`, or end `path` in an extension"]
    cases = [(code, True) for code in rule.examples.match]
    cases += [(code, False) for code in rule.examples.no_match]
    failures = []
    for code, expected in cases:
        text = code.replace(_JOINT, "") if rule.secret else code
        for language in languages:
            subject = Subject(text, language, secret_file=rule.secret == "secret-file")
            may_match = rule.may_match(text, words_in(text, rule.telltales))
            try:
                matched = may_match and bool(subject.matches(rule))
            except (PatternError, TimeoutError) as error:
                return [f"it cannot be run: {error}"]
            if matched != expected:
                problem = "does not match" if expected else "wrongly matches"
                failures.append(f"it {problem}{f' as {language}' if language else ''}:\n{code}")
    for code, expected_code in zip(rule.examples.match, rule.examples.fixed, strict=False):
        for language in languages:
            if (fixed := _fixed(rule, code, language)).strip() != expected_code.strip():
                failures.append(f"its fix gives:\n{fixed}\nand not:\n{expected_code}")
            elif fixed != code and Subject(fixed, language).matches(rule):
                failures.append(f"it still matches after its fix:\n{fixed}")
    return failures


def _fixed(rule: Rule, code: str, language: str | None) -> str:
    """With the first match fixed."""
    lines = code.split("\n")
    for span, _, _, fixed in Subject(code, language).matches(rule)[:1]:
        if fixed is not None:
            lines[span.start_line - 1 : span.end_line] = [fixed]
    return "\n".join(lines)

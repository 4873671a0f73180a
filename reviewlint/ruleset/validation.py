"""Check a team's rule when it is loaded, so that a broken one never passes in silence."""

import re
from contextlib import suppress

from reviewlint.core.documents import nearest
from reviewlint.core.errors import UserError
from reviewlint.core.globs import check_globs, matches
from reviewlint.core.regexes import check_regex, group_count
from reviewlint.ruleset.applying import PLACEHOLDER, ast_grep_config
from reviewlint.ruleset.records import Rule
from reviewlint.syntax.embedded import HOSTS
from reviewlint.syntax.languages import LANGUAGES, extensions_of
from reviewlint.syntax.search import PatternError, parse, search


def check_rule(rule: Rule, file: str) -> None:
    where = f"{file}: rule `{rule.id}`"
    if not re.fullmatch(r"\w[\w./-]{0,99}", rule.id):
        raise UserError(f"{where}: write the id with letters, digits, `-`, `.` and `/` only.")
    if not rule.rule.strip() and not rule.only_tunes:
        raise UserError(f"{where} has no text. Say under `rule` what it requires.")
    if sum(matcher is not None for matcher in (rule.pattern, rule.regex, rule.secret)) > 1:
        raise UserError(f"{where}: keep only one of `pattern`, `regex` and `secret`.")
    check_globs(rule.path, where)
    check_globs(rule.exclude, where)
    for language in rule.language:
        if language not in LANGUAGES:
            hint = nearest(language, LANGUAGES)
            raise UserError(f"{where}: unknown language `{language}`. Did you mean `{hint}`?")
    if rule.regex is not None:
        check_regex(rule.regex, where)
    if rule.pattern is not None:
        _check_pattern(rule, where)
    if rule.fix is not None or rule.fix_regex is not None or rule.examples.fixed:
        _check_fix(rule, where)


def _check_fix(rule: Rule, where: str) -> None:
    if rule.kind != "pattern" or rule.fix is None:
        raise UserError(f"{where}: a fix needs `fix`, and a `pattern` or a `regex`. Add them.")
    if len(rule.examples.fixed) > len(rule.examples.match):
        raise UserError(f"{where}: `fixed` has more examples than `match`. Pair them up.")
    if rule.fix_regex is not None:
        check_regex(rule.fix_regex, where)
    captured = set(re.findall(r"\$+([A-Z_][A-Z0-9_]*)", repr(ast_grep_config(rule))))
    groups = group_count(rule.fix_regex or rule.regex or "")
    for found in PLACEHOLDER.finditer(rule.fix):
        name = found[1] or found[2]
        if name and name not in captured and not (name.isdigit() and int(name) <= groups):
            raise UserError(
                f"{where}: nothing captures {found[0]} for `fix`. For a dollar sign, write `\\$`."
            )


def languages_of(rule: Rule) -> list[str]:
    """The languages that a rule names, outright or by the extensions in its globs."""
    endings = _endings(rule)
    return (
        list(rule.language)
        or [
            language
            for language in LANGUAGES
            if any(matches(endings, f"file.{extension}") for extension in extensions_of(language))
        ]
        or list(
            dict.fromkeys(
                inner for ending, inner in HOSTS.items() if matches(endings, f"file.{ending}")
            )
        )
    )


def can_run(rule: Rule, language: str | None, *, secret_file: bool) -> bool:
    if rule.secret in ("assignment", "url-password", "secret-file"):
        return secret_file == (rule.secret == "secret-file")
    if rule.pattern is None:
        return True
    with suppress(PatternError):
        if language:
            search(parse("", language), ast_grep_config(rule))
            return True
    return False


def _endings(rule: Rule) -> list[str]:
    names = [glob.rpartition("/")[2] for glob in rule.path if not glob.startswith("!")]
    return [f"*.{name.rpartition('.')[2]}" for name in names if "." in name[:-1]]


def _check_pattern(rule: Rule, where: str) -> None:
    if isinstance(rule.pattern, str):
        code = re.sub(r"""(["'`])(?:\\.|(?!\1).)*\1""", "", rule.pattern)
        if any(code.count(opener) != code.count(closer) for opener, closer in ("()", "[]", "{}")):
            raise UserError(f"{where}: the pattern has an unclosed bracket. Close it.")
    named = languages_of(rule)
    if not named and rule.path and len(_endings(rule)) == len(rule.path):
        raise UserError(f"{where}: no parser reads such files. Use `regex` instead of `pattern`.")
    for language in named:
        try:
            search(parse("", language), ast_grep_config(rule))
        except PatternError as error:
            raise UserError(f"{where}: not a {language} pattern ({error}). Correct it.") from None
    for language in () if named else LANGUAGES:
        with suppress(PatternError):
            search(parse("", language), ast_grep_config(rule))
            return
    if not named:
        raise UserError(f"{where}: the pattern fits no language. Set `language` to see why.")

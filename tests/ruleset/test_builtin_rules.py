import pytest

from reviewlint.ruleset import builtin
from reviewlint.ruleset.examples import example_failures
from reviewlint.ruleset.validation import check_rule
from reviewlint.syntax.languages import LANGUAGES

PATTERNS = builtin.all_patterns()


@pytest.mark.parametrize("rule", PATTERNS, ids=lambda rule: rule.id)
def test_pattern_is_valid_documented_and_true_to_its_examples(rule):
    check_rule(rule, "built-in")
    assert rule.title and rule.help and rule.severity and rule.category
    assert rule.examples.match and rule.examples.no_match
    assert rule.secret or rule.keywords, "without keywords, every file is parsed for this rule"
    assert example_failures(rule) == []


@pytest.mark.parametrize("rule", PATTERNS, ids=lambda rule: rule.id)
def test_pattern_is_loaded_for_each_of_its_languages(rule):
    for language in rule.language or (None, *LANGUAGES):
        assert rule in builtin.patterns_for(language)


@pytest.mark.parametrize("rule", [r for r in PATTERNS if r.fix], ids=lambda rule: rule.id)
def test_a_fix_has_an_example_that_it_changes(rule):
    assert set(rule.examples.fixed) - set(rule.examples.match)


def test_ids_are_unique():
    ids = [rule.id for rule in PATTERNS]
    assert len(ids) == len(set(ids))

"""Adding the hook to .pre-commit-config.yaml."""

import pytest

from reviewlint.core.errors import UserError
from reviewlint.onboarding.hook_entry import with_hook

URL = "https://github.com/OWNER/reviewlint"
ENTRY = f"  - repo: {URL}\n    rev: v1.0.0\n    hooks:\n      - id: reviewlint\n"
OTHER = "  - repo: ../other\n    rev: '1'  # pinned\n    hooks:\n      - id: other\n"
WIDE = "-   repo: {}\n    rev: v1.0.0\n    hooks:\n    -   id: {}\n"
SCRIPT = OTHER + "        entry: |\n          run\n          # part of the script\n"
PUSH = ENTRY.replace("id: reviewlint", "id: reviewlint-push")
FLOW = f'{{"repo": "{URL}", "rev": "v1.0.0", "hooks": [{{"id": "reviewlint"}}]}}'

EDITS = {
    "empty": ("", f"repos:\n{ENTRY}"),
    "only a comment": ("# soon", f"# soon\nrepos:\n{ENTRY}"),
    "no repos": ("fail_fast: true\n", f"fail_fast: true\nrepos:\n{ENTRY}"),
    "no value": ("repos:  # none\nci: {}\n", f"repos:  # none\n{ENTRY}ci: {{}}\n"),
    "null": ("repos: ~\n", f"repos:\n{ENTRY}"),
    "empty list": ("repos: []  # none\n", f"repos:  # none\n{ENTRY}"),
    "no final newline": (f"repos:\n{OTHER}".rstrip(), f"repos:\n{OTHER}{ENTRY}"),
    "a key follows": (
        f"# é\nrepos:\n{OTHER}      # - id: later\n\n# For the bot\nci: {{}}\n",
        f"# é\nrepos:\n{OTHER}      # - id: later\n{ENTRY}\n# For the bot\nci: {{}}\n",
    ),
    "document markers": (f"---\nrepos:\n{OTHER}...\n", f"---\nrepos:\n{OTHER}{ENTRY}...\n"),
    "wide dashes": (
        "repos:\n" + WIDE.format("a", "b"),
        "repos:\n" + WIDE.format("a", "b") + WIDE.format(URL, "reviewlint"),
    ),
    "blank lines": (f"repos:\n{OTHER}\n{OTHER}", f"repos:\n{OTHER}\n{OTHER}\n{ENTRY}"),
    "block scalar": (f"repos:\n{SCRIPT}", f"repos:\n{SCRIPT}{ENTRY}"),
    "anchors": (
        f"repos: &all\n{OTHER}        args: &a [x]\n        exclude: *a\n",
        f"repos: &all\n{OTHER}        args: &a [x]\n        exclude: *a\n{ENTRY}",
    ),
    "flow": ("repos: [{repo: meta, hooks: []}]", f"repos: [{{repo: meta, hooks: []}}, {FLOW}]"),
    "beside the push hook": (
        f"repos:\n{PUSH}{OTHER}",
        f"repos:\n{PUSH}      - id: reviewlint\n{OTHER}",
    ),
    "commented out": (
        f"repos:\n{OTHER}# - id: reviewlint\n",
        f"repos:\n{OTHER}{ENTRY}# - id: reviewlint\n",
    ),
}


@pytest.mark.parametrize("case", EDITS)
def test_adds_the_entry_once_and_changes_nothing_else(case):
    before, after = EDITS[case]
    assert with_hook(before, URL, "v1.0.0") == after
    assert with_hook(after, URL, "v2.0.0") == after


@pytest.mark.parametrize("case", [name for name in EDITS if "\n" in EDITS[name][0]])
def test_keeps_a_byte_order_mark_and_crlf(case):
    before, after = ("\ufeff" + text.replace("\n", "\r\n") for text in EDITS[case])
    assert with_hook(before, URL, "v1.0.0") == after


def test_quotes_what_yaml_would_misread():
    added = with_hook("", "C:\\my repo", "1234e56")
    assert '- repo: "C:\\\\my repo"\n    rev: "1234e56"\n' in added


@pytest.mark.parametrize("text", ["- a\n", "repos: text\n", "repos: {a: 1}\n", "{ci: 1}", "a: ["])
def test_refuses_what_it_cannot_edit(text):
    with pytest.raises(UserError, match=r"\.pre-commit-config\.yaml"):
        with_hook(text, URL, "v1.0.0")

"""The `markdown` format, read back with GitHub's own Markdown parser."""

import html
import random
import re

import cmarkgfm
import msgspec
from cmarkgfm.cmark import Options

from reviewlint.core.report import Report
from reviewlint.report.markdown import document
from reviewlint.report.markup import code, fenced, prose
from tests.report.made_up import entry, failed, rendered

# fmt: off
PIECES = [
    "@octocat", "@org/team", "#12", "GH-12", "![x](//example.invalid/x)", "<img src=x>", "<!--",
    "https://example.invalid", "www.example.invalid", "a@example.invalid", "&#64;octocat", "[x]: y",
    "`", "``", "```", "~~~", "\\", "*", "_", "|", "$", "\n", "\n\n", " ", "    ", "# ", "- ", "> ",
    "===", "word", "</details>", "[^1]",
]
# fmt: on


def as_html(markdown):
    return cmarkgfm.github_flavored_markdown_to_html(markdown, Options.CMARK_OPT_UNSAFE)


def tags(page):
    return set(re.findall(r"<(\w+|!)", page))


def test_a_whole_report(run):
    hidden = entry(path="b.py", dismissal="new_suppression", reason="suppressed: safe")
    out = rendered(
        run,
        "markdown",
        entry(content="`b` may be 0.\nGuard it.", suggestion_code="    return a / (b or 1)"),
        entry(path="known.py", baseline_state="unchanged"),
        files=[failed("big.py"), {"path": "x.png", "status": "skipped", "reason": "binary"}],
        dismissed=[hidden],
        notes=["Verification failed."],
    )
    assert out.split("\n\n") == [
        "## reviewlint: Incomplete, the review did not finish (so far 2 findings, 1 blocking)",
        "Commit c0ffee000000: 1 file reviewed, 1 skipped, 1 failed; engine openai (m); 0 tokens. "
        "Not shown: 1 finding in the baseline. Dismissed: 1.",
        "### Not reviewed",
        "- `big.py`: the engine timed out",
        "### Notes",
        "- Verification failed.",
        "### Findings",
        "**high** `review/bug` (blocking) at `app.py:3` (`f1`)<br>`b` may be 0.<br>Guard it.",
        "```diff\n-    return a / b\n+    return a / (b or 1)\n```",
        "### New suppressions",
        "**high** `review/bug` at `b.py:3` (`f1-2`)<br>This divides by zero.<br>(suppressed: safe)",
        "```diff\n     return a / b\n```",
        "<details><summary>Skipped (1)</summary>",
        "- `x.png`: binary",
        "</details>\n",
    ]


def test_no_field_can_add_markup_or_a_workflow_command(run):
    text = "x`\n```\n::error::a ##[error]b <img src=x> ![x](y) @octocat"
    fields = ("rule_id", "path", "content", "existing_code", "suggestion_code")
    files = [{"path": text, "status": "failed", "reason": text}]
    out = rendered(run, "markdown", entry(**dict.fromkeys(fields, text)), files=files, notes=[text])
    assert tags(as_html(out)) == {"h2", "h3", "p", "ul", "li", "strong", "br", "code", "pre"}
    assert not re.search(r"(?m)^\s*::|##\[", out)


def test_any_text_stays_text():
    chance = random.Random(0)
    for _ in range(3000):
        text = "x" + "".join(chance.choices(PIECES, k=6))
        page = as_html(f"{prose(text[1:])} {code(text)}\n\n{fenced(text, 'diff')}\n\nEnd")
        assert tags(page) <= {"p", "br", "code", "pre"}, text
        assert page.endswith("<p>End</p>\n"), text
        outside_code = html.unescape(re.sub(r"(?s)<code.*?</code>", " ", page))
        assert not re.search(r"@\w|#\d|GH-\d|://", outside_code), text


def test_escaped_text_reads_as_it_was_written():
    text = "Use a[i] * b_c_d < 3 && ~x | $y, not \\n or `z <b>`."
    page = as_html(prose(text))
    assert html.unescape(re.sub("</?code>", "`", page)) == f"<p>{text}</p>\n"


def test_many_findings_crowd_nothing_else_out_of_a_limited_document(run):
    findings = [entry(start_line=n, end_line=n, content="é" * 100) for n in range(1, 501)]
    hidden = entry(dismissal="new_suppression", reason="suppressed at app.py:3: safe")
    stored = rendered(run, "json", *findings, dismissed=[hidden], files=[failed("big.py")])
    report = msgspec.json.decode(stored, type=Report)
    assert document(report).count("(blocking)") == 500
    text = document(report, 20_000)
    assert 19_000 < len(text.encode()) <= 20_000
    assert f"{500 - text.count('(blocking)')} more did not fit here" in text
    assert "app.py:3: safe" in text
    assert "`big.py`" in text

"""A reflection as Markdown."""

from collections.abc import Iterable, Iterator, Sequence

from reviewlint.core.text import count, inert, one_line
from reviewlint.engines.registry import BUILTIN
from reviewlint.reflect.drafts import DRAFTS_FILE
from reviewlint.reflect.result import Lesson, ReflectionResult
from reviewlint.report.markup import code, prose
from reviewlint.report.summary import describe_engine

_HEADINGS = {
    "communication_gap": "Communication gaps",
    "agent_mistake": "Recurring agent mistakes",
    "automation": "Worth automating",
}
_ROWS = 20


def markdown(result: ReflectionResult) -> str:
    blocks = [
        "# Reflection",
        prose(overview(result)),
        *_section("Not studied", _bullets(map(prose, result.errors))),
        *_lessons(result),
        *_counts(result),
        *_section("Notes", _bullets(map(prose, result.notes))),
    ]
    return inert("\n\n".join(blocks)) + "\n"


def overview(result: ReflectionResult) -> str:
    manifest, usage = result.manifest, result.manifest.usage
    read = (
        f"Read {count(len(manifest.reports), 'report')} "
        f"({count(result.tally.findings, 'distinct finding')}, "
        f"{result.tally.suppressed:,} suppressed) "
        f"and {count(len(manifest.transcripts), 'transcript')}."
    )
    opening = f"Incomplete. {read}" if result.errors else read
    if manifest.engine == BUILTIN:
        return f"{opening} No model ran; with --engine, one looks for causes and drafts rules."
    return (
        f"{opening} Engine {describe_engine(manifest.engine, manifest.model, manifest.host)}: "
        f"{usage.input_tokens + usage.output_tokens:,} tokens in "
        f"{count(usage.requests, 'request')}, {usage.cache_hits:,} from the cache."
    )


def _lessons(result: ReflectionResult) -> Iterator[str]:
    # "None found" would be untrue of what no model has read.
    is_studied = result.manifest.engine != BUILTIN and not result.errors
    for kind, heading in _HEADINGS.items():
        written = [_lesson(lesson) for lesson in result.observations if lesson.kind == kind]
        yield from _section(heading, "\n\n".join(written) or ("None found." if is_studied else ""))
    if result.rules:
        drafts = _bullets(f"{code(name)}: {prose(text)}" for name, text in result.rules.items())
        notice = f"They are in {code(DRAFTS_FILE)}, and none applies until you adopt it."
        yield from _section("Drafted rules", f"{notice}\n\n{drafts}")


def _lesson(lesson: Lesson) -> str:
    blocks = (
        f"### {prose(lesson.title)}",
        prose(lesson.explanation),
        lesson.advice and f"Advice: {prose(lesson.advice)}",
        "Evidence:",
        _bullets(f"{code(e.origin)}: {prose(one_line(e.quote))}" for e in lesson.evidence),
    )
    return "\n\n".join(filter(None, blocks))


def _counts(result: ReflectionResult) -> Iterator[str]:
    tally = result.tally
    recurring = {
        "Rule": tally.by_rule,
        "Category": tally.by_category,
        "Directory": tally.by_directory,
    }
    tables = [_table([name, "Findings"], [*counts.items()]) for name, counts in recurring.items()]
    if result.manifest.reports:
        written = "\n\n".join(filter(None, tables))
        yield from _section("Recurring findings", written or "No finding recurs.")
    suppressed = [(row.rule_id, row.suppressed, row.findings) for row in tally.mostly_suppressed]
    if table := _table(["Rule", "Suppressed", "Findings"], suppressed):
        yield from _section("Mostly suppressed rules", f"Narrow or disable these.\n\n{table}")
    transcripts = [
        (source.id, result.titles[source.id or ""], *source.counts.values())
        for source in result.manifest.transcripts
    ]
    columns = ["Id", "Title", "Developer messages", "Agent messages", "Tool calls", "Failed calls"]
    yield from _section("Transcripts", _table(columns, transcripts))


def _section(heading: str, body: str) -> list[str]:
    return [f"## {heading}", body] if body else []


def _bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def _table(columns: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    if not rows:
        return ""
    cells = [columns, ["---"] * len(columns), *([*map(_cell, row)] for row in rows[:_ROWS])]
    more = (
        f"\n\nAnd {len(rows) - _ROWS:,} more, which `--format json` lists." if rows[_ROWS:] else ""
    )
    return "\n".join(f"| {' | '.join(row)} |" for row in cells) + more


def _cell(value: object) -> str:
    # In a table, a bar ends the cell even inside a code span.
    return f"{value:,}" if isinstance(value, int) else code(str(value)).replace("|", "\\|")

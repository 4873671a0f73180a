"""What the static stage notices about a file that the user should know."""

from collections.abc import Iterator

from reviewlint.changeset.filter import ChangedFile
from reviewlint.core.secrets import mask
from reviewlint.findings.suppression import directives_in
from reviewlint.git.versions import Version
from reviewlint.policy.rule_names import RuleNames

# Prose shows suppressions as examples.
_DOCUMENTS = (".md", ".mdx", ".rst", ".adoc", ".txt")


def notes_on_suppressions(file: ChangedFile, version: Version, names: RuleNames) -> Iterator[str]:
    if file.skip or file.path.endswith(_DOCUMENTS) or "reviewlint:" not in version.text.lower():
        return
    for directive in directives_in(version.lines):
        where = f"{file.path}:{directive.line}: this suppression"
        if not directive.names and not directive.whole_file:
            yield f"{where} names nothing. Put a rule's id in brackets after `ignore`."
        for name in sorted(directive.names):
            if problem := names.problem_in_suppression(mask(name[:100]), file.path):
                yield f"{where} {problem}"


def may_be_misread(file: ChangedFile, version: Version) -> bool:
    """In Shift JIS and its like, half of a character can pass for a backslash or a bracket."""
    if file.skip or not version.has_undecodable_bytes:
        return False
    added = (version.lines[n - 1] for edit in file.change.edits for n in edit.added)
    return file.language is not None or any("\ufffd" in line for line in added)

"""How to overrule a blocking finding."""

from reviewlint.core.comments import silencing_comment
from reviewlint.core.report import Finding
from reviewlint.core.source import SourceFile


def advice_for(finding: Finding, source: SourceFile | None) -> str | None:
    comment = silencing_comment(finding)
    return comment and f"add: {comment}"

"""Write the baseline from a scan, and name it in the repository's config."""

from typing import NamedTuple

from reviewlint.config.layers import PYPROJECT, REPOSITORY_CONFIG, repository_layer
from reviewlint.core.files import write_atomically
from reviewlint.core.known import BASELINE_FILE, KnownFinding
from reviewlint.core.limits import REPORT_BYTES
from reviewlint.core.report import Report
from reviewlint.core.tree import DiskTree, path_inside
from reviewlint.findings.baseline import Recognition
from reviewlint.findings.following import spans_of
from reviewlint.git.repository import Project
from reviewlint.history.reviewed_files import files_as_reviewed
from reviewlint.onboarding.toml_files import edited_toml
from reviewlint.report.baseline_file import parse_baseline, render_baseline


class Written(NamedTuple):
    path: str
    total: int
    added: int
    removed: int
    # The config file, if this set the baseline in it.
    config: str | None


def write_baseline(project: Project, scan: Report, *, may_add: bool) -> Written:
    tree = DiskTree(project.root, here=project.environment.directory)
    config = repository_layer(tree)
    path = path_inside("", config.values.get("baseline") or BASELINE_FILE, "`baseline`")
    data = tree.read(path, REPORT_BYTES)
    before = parse_baseline(data, path).known if data else ()
    content = scan.manifest.content
    with files_as_reviewed(scan, project) as files:

        def is_beyond_the_scan(known: KnownFinding) -> bool:
            """A model's silence clears nothing, and no scan sees history or another linter."""
            if not known.path or known.commit or not scan.manifest.selection.covers(known.path):
                return True
            if known.source in ("pattern", "secret") or known.path not in content:
                return False
            source = files.sources(known.path)
            return not known.code or known.removed or bool(source and spans_of(known.code, source))

        recognition = Recognition(content, {}, files.is_absent, files.secrets_in)
        pairs = recognition.pairs(before, scan.findings)
        found = [one for at, one in enumerate(scan.findings) if may_add or at in pairs]
        paired = set(pairs.values())
        kept = [one for one in before if one not in paired and is_beyond_the_scan(one)]
    now = [*kept, *(KnownFinding.of(one, content) for one in found)]
    write_atomically(project.root / path, render_baseline(now))
    file = None if config.values.get("baseline") else config.file or REPOSITORY_CONFIG
    if file:
        with edited_toml(project.root / file) as document:
            (document["tool"]["reviewlint"] if file == PYPROJECT else document)["baseline"] = path
    removed = len(before) - len(pairs) - len(kept)
    return Written(path, len(now), len(found) - len(pairs), removed, file)

"""Tabulate which of real repositories' conventions are found, sent and cut.

Usage: python -m benchmarks.conventions DIRECTORY

DIRECTORY holds a clone of each repository, named OWNER+NAME. No checkout is needed.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from reviewlint.conventions.choosing import Conventions
from reviewlint.core.environment import Environment
from reviewlint.core.text import estimate_tokens
from reviewlint.git.repository import find_project
from reviewlint.git.trees import GitTree
from reviewlint.git.workspace import open_workspace
from reviewlint.policy.policy import Policy, Versions

# A repository, its commit, and typical source files.
TUNED = """
2anki/server fb15d2bd99 src/services/UploadService.ts web/src/pages/DocsPage/Callout.tsx
312-dev/eclosion-for-monarch bfe8fc0fc4 frontend/src/components/stash/ImagePickerMenu.tsx
BadgerHobbs/BinDays-API b6d1cac666 BinDays.Api.Collectors/Exceptions/AllBinDaysUnmatchedException.cs
elie222/inbox-zero 4f70dcefc5 apps/web/utils/gmail/snippet.ts
eyaltoledano/claude-task-master c0c98d367c scripts/modules/commands.js
Fairmint/canton-node-sdk 663b675a85 src/core/ws/index.ts
getsentry/sentry-mcp 4a109327ef packages/mcp-core/src/tools/support/search-events/utils.ts
GStones/moke-kit 8f48aa5086 orm/nosql/cache/redis_cache.go
NVIDIA/NeMo-Agent-Toolkit 201f3dcc9d packages/nvidia_nat_core/src/nat/builder/builder.py
moby/moby b985e2313a daemon/internal/nri/nri.go
"""
UNSEEN = """
46ki75/elmethis e5363bf9f3 packages/react/src/components/containments/elm-collapse.tsx
ChainSafe/lodestar-z 66ecb23159 src/bounded_array.zig
getsentry/sentry-java a2184a3258 sentry/src/main/java/io/sentry/featureflags/FeatureFlagBuffer.java
coderabbitai/git-worktree-runner c319233467 lib/config.sh
PrefectHQ/fastmcp 743ddffd0a fastmcp_slim/fastmcp/utilities/auth.py
"""


@contextmanager
def conventions_of(clone: Path, commit: str) -> Iterator[Conventions]:
    project = find_project(Environment.of_process(), clone)
    with open_workspace(project) as workspace:
        yield Policy(project, Versions(GitTree(workspace, commit)), {}).conventions


def rows(clones: Path, cases: str) -> Iterator[str]:
    yield "| Repository | Commit | For | Tokens | Files found: sections sent / cut |"
    yield "|---|---|---|--:|---|"
    for name, commit, *paths in map(str.split, cases.strip().split("\n")):
        with conventions_of(clones / name.replace("/", "+"), commit) as conventions:
            for path in paths:
                text, files = conventions.briefing([path])
                fates = [f"`{one.path}` {len(one.sent)} / {len(one.cut)}" for one in files]
                found = "<br>".join([*fates, *conventions.notes])
                yield f"| {name} | {commit} | `{path}` | {estimate_tokens(text):,} | {found} |"


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    for title, cases in (("Tuned on", TUNED), ("Unseen", UNSEEN)):
        print(f"## {title}\n", *rows(Path(sys.argv[1]).resolve(), cases), "", sep="\n")

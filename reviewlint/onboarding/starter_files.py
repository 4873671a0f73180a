"""The files that `init` gives a repository. Each function says what it did."""

import json
import re
from importlib.metadata import distribution
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from reviewlint.config.layers import PYPROJECT, REPOSITORY_CONFIG, pyproject_table
from reviewlint.config.settings import Settings
from reviewlint.core.environment import Environment
from reviewlint.core.errors import UserError
from reviewlint.core.files import write_atomically
from reviewlint.core.tree import linked_file
from reviewlint.git.origin import remote_and_commit
from reviewlint.git.repository import Project
from reviewlint.git.snapshot import checkout
from reviewlint.git.workspace import open_workspace
from reviewlint.onboarding.workflow import starter_workflow
from reviewlint.ruleset.layering import DIRECTORY, RULE_FILES

_TEMPLATES = Path(__file__).parent.parent / "starters"
_WORKFLOW = ".github/workflows/reviewlint.yml"
# Claude Code reads the first; Codex, OpenCode and Pi read the second.
_SKILL_DIRECTORIES = (".claude/skills", ".agents/skills")
_UNKNOWN_ACTION = "OWNER/reviewlint@REF"


def add_policy(project: Project) -> list[str]:
    with open_workspace(project) as workspace:
        # A new file would take the place of one that a sparse checkout keeps off the disk.
        tree = checkout(workspace)
        present = {DIRECTORY + name for name in tree.entries(DIRECTORY)}
        if pyproject_table(tree.read(PYPROJECT) or b"", PYPROJECT) is not None:
            config = f"[tool.reviewlint] in {PYPROJECT}"
            present.add(config)
        else:
            config = REPOSITORY_CONFIG
    rule_files = [DIRECTORY + name for name in RULE_FILES]
    rule_file = next((path for path in rule_files if path in present), rule_files[0])
    return [
        f"Kept {path}." if path in present else create_file(project.root, path, _template(template))
        for path, template in ((config, "config.toml"), (rule_file, "rules.yaml"))
    ]


def add_workflow(root: Path, settings: Settings, repo: str, rev: str) -> list[str]:
    on_github = re.search(r"github\.com[:/]([\w.-]+/[\w.-]+?)(?:\.git)?/?$", repo)
    uses = f"{on_github[1]}@{rev}" if on_github and rev else _UNKNOWN_ACTION
    done = create_file(
        root,
        _WORKFLOW,
        starter_workflow(settings.engine, settings.model, uses, settings.base_url).encode(),
    )
    unfinished = uses == _UNKNOWN_ACTION and done.startswith("Wrote")
    return [done, *([f"In it, replace {uses} with your copy on GitHub."] if unfinished else [])]


def add_skill(root: Path) -> list[str]:
    skill = _template("SKILL.md")
    return [
        create_file(root, f"{place}/reviewlint/SKILL.md", skill) for place in _SKILL_DIRECTORIES
    ]


def origin(repo: str | None, rev: str | None, environment: Environment) -> tuple[str, str]:
    """By default, the repository and commit that this copy was installed from; else empty."""
    installed = json.loads(distribution("reviewlint").read_text("direct_url.json") or "{}")
    url, commit = "", ""
    if "vcs_info" in installed:
        url, commit = installed["url"], installed["vcs_info"]["commit_id"]
    elif "dir_info" in installed:
        clone = Path(url2pathname(urlsplit(installed["url"]).path))
        remote, commit = remote_and_commit(clone, environment) if clone.is_dir() else ("", "")
        url = remote or (str(clone) if commit else "")
    if repo and not (rev or commit):
        raise UserError("--repo needs --rev, the tag or commit to pin.")
    without_credentials = re.sub(r"^(https?://)[^/]*@", r"\1", url)
    return repo or without_credentials, rev or commit


def _template(name: str) -> bytes:
    return (_TEMPLATES / name).read_bytes()


def create_file(root: Path, path: str, content: bytes) -> str:
    file = root / path
    if file.exists() or file.is_symlink():
        return f"Kept {path}."
    if not file.resolve().is_relative_to(root):
        raise linked_file(path)
    write_atomically(file, content)
    return f"Wrote {path}."

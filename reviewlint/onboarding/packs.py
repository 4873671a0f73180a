"""Copy a rule pack from a git repository into this one. Only these commands use the network."""

import re
import shutil
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

import msgspec
import tomlkit
from msgspec.structs import replace

from reviewlint.config.layers import read_toml
from reviewlint.core.documents import to_record
from reviewlint.core.errors import UserError
from reviewlint.core.files import write_atomically
from reviewlint.core.limits import POLICY_FILE_BYTES
from reviewlint.core.text import count
from reviewlint.core.tree import DiskTree, directory_of, path_inside
from reviewlint.git.fetching import check_out_remote
from reviewlint.git.repository import Project
from reviewlint.ruleset.layering import DIRECTORY, PACKS, RULE_FILES
from reviewlint.ruleset.loading import load_layer

_RECORD = "pack.toml"
_HEADER = (
    "# Where this pack comes from. `reviewlint rules update` replaces all of this directory.\n"
)


class Pack(msgspec.Struct, frozen=True, omit_defaults=True):
    url: str
    # The branch, tag or commit to follow; by default, the repository's own default.
    rev: str | None = None
    # The directory in that repository.
    path: str | None = None
    commit: str = ""


class _Checkout(DiskTree):
    def __init__(self, root: Path) -> None:
        super().__init__(root, here=root.resolve())
        self.files_read: dict[str, bytes] = {}

    def read(self, path: str, limit: int = POLICY_FILE_BYTES) -> bytes | None:
        if (data := super().read(path, limit)) is not None:
            self.files_read[path] = data
        return data


def installed_packs(project: Project) -> dict[str, Pack]:
    tree, packs = DiskTree(project.root, here=project.environment.directory), {}
    for name in sorted(tree.entries(PACKS)):
        if data := tree.read(file := f"{PACKS}{name}/{_RECORD}"):
            packs[name] = to_record(read_toml(data, file), Pack, file)
    return packs


def add_pack(project: Project, pack: Pack, name: str | None) -> str:
    parts = urlsplit(pack.url)
    if parts.password or (parts.username and parts.scheme.startswith("http")):
        raise UserError(
            "this URL holds credentials, and would be committed. Use a credential helper."
        )
    last = re.split(r"[/:\\]", (pack.path or pack.url).rstrip("/"))[-1]
    name = name or last.removesuffix(".git").lstrip(".")
    if not re.fullmatch(r"\w[\w.-]*", name):
        raise UserError("a pack's name has only letters, digits, dots and dashes. Pass --name.")
    if (project.root / PACKS / name).exists():
        raise UserError(f"there is a pack `{name}` already. Run `rules update`, or pass --name.")
    return install_pack(project, name, pack)


def install_pack(project: Project, name: str, pack: Pack) -> str:
    """Nothing is replaced until the new version has been read and found valid."""
    target = project.root / PACKS / name
    if target.resolve() != target:
        raise UserError(f"{PACKS}{name} is behind a symbolic link. Remove that.")
    with tempfile.TemporaryDirectory() as scratch:
        on_disk = project.root / pack.url
        url = str(on_disk) if on_disk.exists() else pack.url
        commit = check_out_remote(url, pack.rev or "HEAD", Path(scratch), project.environment)
        files, rules = _files_of(_Checkout(Path(scratch)), pack)
    record = tomlkit.dumps(msgspec.to_builtins(replace(pack, commit=commit)))
    shutil.rmtree(target, ignore_errors=True)
    for path, data in (files | {_RECORD: (_HEADER + record).encode()}).items():
        write_atomically(target / path, data)
    state = "is up to date" if commit == pack.commit else "is now"
    return f"{PACKS}{name} {state} at {commit[:12]}, with {count(rules, 'rule')}."


def _files_of(tree: _Checkout, pack: Pack) -> tuple[dict[str, bytes], int]:
    """By their paths in the pack, and how many rules they hold."""
    start = f"{path_inside('', pack.path, '--path')}/".removeprefix("./") if pack.path else ""
    for path in (start + folder + name for folder in ("", DIRECTORY) for name in RULE_FILES):
        if layer := load_layer("pack", tree, path, start):
            home = directory_of(path)
            for rule in layer.file.rules:
                path_inside("", rule.rule_file or ".", f"{path}: `rule_file`")
            files = {
                name.removeprefix(home if name.startswith(home) else start): data
                for name, data in tree.files_read.items()
            }
            return files, len(layer.file.rules)
    raise UserError(f"{pack.url} has no {start}rules.yaml. Name the pack's directory with --path.")

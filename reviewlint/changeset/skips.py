"""What a file's name or content says about whether a model should read it."""

import re

from reviewlint.changeset.generated import has_generator_header
from reviewlint.core.known import DISMISSALS_FILE
from reviewlint.core.text import decode
from reviewlint.core.tree import Tree
from reviewlint.git.versions import Version
from reviewlint.syntax.languages import language_of

BINARY = "binary"
EXCLUDED = "excluded"
GENERATED = "generated"
VENDORED = "vendored"
SECRET_FILE = "secret file"
MINIFIED = "minified"
BULK_DATA = "bulk data"
LFS_POINTER = "LFS pointer"

_SECRET_FILE = re.compile(
    r"(?:^|/)(?:\.env(?:[._-][^/]*)?|[^/]*\.env|\.envrc|[._]netrc|\.npmrc|\.pypirc|\.pgpass"
    r"|\.htpasswd|\.git-credentials|\.dockercfg|\.docker/config\.json|\.kube/config|kubeconfig"
    r"|id_(?:rsa|dsa|ecdsa|ed25519)(?:_sk)?|\.?credentials|\.?secrets?"
    r"|(?:[^/]*[._-])?(?:credentials|secrets?)\.(?:json|ya?ml|toml|ini|properties|txt)"
    r"|(?:service[_-]?account|client_secret)[^/]*\.json"
    r"|[^/]*\.(?:pem|key|p8|p12|pfx|jks|keystore|ppk|kdbx|tfstate|tfstate\.backup|tfvars))$"
)
_TEMPLATE = re.compile(r"(?:^|[/._-])(?:example|sample|template|dist|tmpl)(?:\.env)?$")
_CONFIG_LANGUAGES = (None, "json", "yaml")
_LOCK_ENDINGS = (
    ".lock",
    ".lockb",
    ".lockfile",
    "-lock.json",
    "-lock.yaml",
    ".lock.json",
    ".lock.hcl",
)
_LOCK_NAMES = {"go.sum", "go.work.sum", "npm-shrinkwrap.json", "package.resolved", "pylock.toml"}
_PACKAGE_DIRECTORIES = {"node_modules", "bower_components", "site-packages", ".yarn", "_vendor"}
# These are words of business too, so they count only at the top of a project.
_VENDOR_WORDS = {"vendor", "vendored", "third_party", "third-party", "thirdparty"}
_VENDORING_MANIFESTS = ("go.mod", "go.work", "composer.json", "Gemfile", "Cargo.toml", "deno.json")
_GENERATED_NAME = re.compile(r"[^/]\.generated\.[^/]+$|(?:^|/)(?:zz_generated[._]|__generated__/)")
_GENERATED_ENDINGS = (
    *("_pb2.py", "_pb2.pyi", "_pb2_grpc.py", ".pb.go", ".pb.gw.go", ".pb.cc", ".pb.h", "_pb.js"),
    *(".designer.cs", ".g.cs", ".g.dart", ".freezed.dart", ".js.map", ".css.map", ".snap"),
)
_MINIFIED_ENDINGS = (".min.js", ".min.mjs", ".min.css")
_BUNDLE_ENDINGS = (".js", ".mjs", ".cjs", ".css", ".svg", ".map")
_DATA_ENDINGS = (
    *(".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".geojson", ".xml", ".svg", ".log", ".dat"),
    ".har",
)
_BULK_BYTES = 100_000
_HEAD_BYTES = 8000
# A committed baseline, say.
_OWN_REPORT = re.compile(
    r'\{\s*"schema_version": ?\d+,\s*(?:"status": ?"\w+",\s*"manifest"|"baseline")'
)
_LFS_POINTER = (
    rb"version https://(?:git-lfs|hawser)\.github\.com/spec/v1\r?\n(?:ext-\S+ \S+\r?\n)*"
    rb"oid sha256:[0-9a-f]{64}\r?\nsize \d+\s*"
)


def is_secret_file(path: str) -> bool:
    lowered = path.lower()
    return (
        bool(_SECRET_FILE.search(lowered))
        and not _TEMPLATE.search(lowered)
        and language_of(path) in _CONFIG_LANGUAGES
        and not lowered.startswith(".github/workflows/")
    )


def skip_by_name(path: str, tree: Tree) -> str | None:
    name = path.lower().rpartition("/")[2]
    if name.endswith(_LOCK_ENDINGS) or name in _LOCK_NAMES:
        return "lock file"
    if is_vendored(path, tree):
        return VENDORED
    if name.endswith(_MINIFIED_ENDINGS):
        return MINIFIED
    is_generated = name.endswith(_GENERATED_ENDINGS) or _GENERATED_NAME.search(path.lower())
    return GENERATED if is_generated or path == DISMISSALS_FILE else None


def is_vendored(path: str, tree: Tree) -> bool:
    directories = path.split("/")[:-1]
    for depth, name in enumerate(directories):
        if name.lower() in _PACKAGE_DIRECTORIES:
            return True
        if name.lower() in _VENDOR_WORDS:
            parent = "".join(f"{above}/" for above in directories[:depth])
            if _holds_packages(tree, parent, name):
                return True
    return False


def _holds_packages(tree: Tree, parent: str, name: str) -> bool:
    if not tree.entries(parent).isdisjoint(_VENDORING_MANIFESTS):
        return True
    # At the root it is the custom everywhere, unless the project imports it as its own package.
    return not parent and "__init__.py" not in tree.entries(f"{name}/")


def skip_by_content(path: str, version: Version) -> str | None:
    if is_binary(path, version):
        return BINARY
    name, data = path.lower(), version.data
    if data.startswith(b"version https://") and re.fullmatch(_LFS_POINTER, data):
        return LFS_POINTER
    start = version.text[:_HEAD_BYTES]
    if has_generator_header(start) or (name.endswith(".json") and _OWN_REPORT.match(start)):
        return GENERATED
    if len(data) > _BULK_BYTES and name.endswith(_DATA_ENDINGS):
        return BULK_DATA
    return MINIFIED if name.endswith(_BUNDLE_ENDINGS) and _is_bundle(name, data) else None


def _is_bundle(name: str, data: bytes) -> bool:
    """Long lines of code. Source that holds one long string, such as an image, is none."""
    if len(data) <= max(2000, 500 * (data.count(b"\n") + 1)):
        return False
    is_script = not name.endswith((".svg", ".map"))
    return not is_script or sum(map(data.count, (b";", b",", b"{"))) > len(data) / 100


def is_binary(path: str, version: Version) -> bool:
    """A NUL byte, as for git; but one cannot hide source code, which may run all the same."""
    if b"\0" not in version.data[:_HEAD_BYTES]:
        return False
    head = decode(version.data[:_HEAD_BYTES])
    if "\0" not in head:
        return False  # UTF-16
    is_source = language_of(path, head) is not None
    return not is_source or head.count("\ufffd") > len(head) // 20

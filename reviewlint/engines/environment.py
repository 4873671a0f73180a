"""What an engine's process may inherit, and where its program is looked for."""

import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path

from reviewlint.core.text import decode

# What any program needs to start, to find the user's login and to reach the network.
ESSENTIAL = (
    *("HOME", "USER", "LOGNAME", "LANG", "LC_*", "TZ", "XDG_*", "DBUS_SESSION_BUS_ADDRESS"),
    *("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "SSL_CERT_*", "NIX_SSL_CERT_FILE"),
    *("NODE_EXTRA_CA_CERTS", "NODE_USE_*", "LD_LIBRARY_PATH", "NIX_LD*"),
    *("ASDF_*", "MISE_*_DIR", "MISE_*_VERSION", "NODENV_*", "NVM_DIR", "VOLTA_HOME"),
    *("SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT", "USERNAME", "USERPROFILE"),
    *("HOMEDRIVE", "HOMEPATH", "APPDATA", "LOCALAPPDATA", "PROGRAMDATA", "PROGRAMFILES*"),
)
# Ways back to the repository, its host or the CI job. `INPUT_*` are a GitHub Action's inputs.
_NEVER = ("GIT_*", "*GITHUB_*", "GH_*", "ACTIONS_*", "INPUT_*", "CI_*", "OLDPWD", "*_ADMIN_*KEY")


def inherit(patterns: Iterable[str]) -> dict[str, str]:
    """The variables whose names match, in any letter case, less those that none may have."""
    wanted = [pattern.upper() for pattern in patterns]
    kept = {
        name: value
        for name, value in os.environ.items()
        if name_matches(name, wanted) and not name_matches(name, _NEVER)
    }
    return {**kept, "PATH": os.pathsep.join(_search_path())}


def name_matches(name: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(name.upper(), pattern) for pattern in patterns)


def find_program(program: str) -> str | None:
    """The absolute path of a name on PATH, or of a path from the current directory."""
    directories = [os.getcwd()] if os.path.dirname(program) else _search_path()
    suffixes = [""]
    if sys.platform == "win32":
        runnable = os.environ.get("PATHEXT", ".EXE;.CMD;.BAT").upper().split(os.pathsep)
        suffixes = [""] if Path(program).suffix.upper() in runnable else runnable
    # Not shutil.which, which on Windows looks in the current directory first.
    files = (os.path.join(place, program + suffix) for place in directories for suffix in suffixes)
    return next((file for file in files if os.path.isfile(file) and os.access(file, os.X_OK)), None)


def read_config(*paths: str | Path) -> str:
    """The text of a CLI's own configuration files. One that cannot be read counts as empty."""
    texts = []
    for path in paths:
        with suppress(OSError):
            texts.append(decode(Path(os.path.expanduser(path)).read_bytes()))
    return "\n".join(texts)


def config_directory(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or default)


def _search_path() -> list[str]:
    """PATH without the current directory, whose files may be the change under review."""
    here = os.path.realpath(os.curdir)
    return [
        entry
        for entry in os.get_exec_path()
        if os.path.isabs(entry) and os.path.realpath(entry) != here
    ]

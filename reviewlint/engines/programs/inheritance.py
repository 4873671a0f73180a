"""What an engine's process may inherit, and where its program is looked for."""

import os
import sys
from collections.abc import Iterable
from fnmatch import fnmatchcase
from pathlib import Path

from reviewlint.core.environment import Environment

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
_NEVER = (
    "GIT_*",
    "*GITHUB_*",
    "GH_*",
    "*GITLAB_*",
    "ACTIONS_*",
    "INPUT_*",
    "CI_*",
    "OLDPWD",
    "*_ADMIN_*KEY",
    "_REVIEWLINT_*",
)


def inherit(patterns: Iterable[str], environment: Environment) -> dict[str, str]:
    """The variables whose names match, in any letter case, less those that none may have."""
    wanted = [pattern.upper() for pattern in patterns]
    kept = {
        name: value
        for name, value in environment.for_engines.items()
        if name_matches(name, wanted) and not name_matches(name, _NEVER)
    }
    return {**kept, "PATH": os.pathsep.join(_search_path(environment))}


def name_matches(name: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(name.upper(), pattern) for pattern in patterns)


def find_program(program: str, environment: Environment) -> str | None:
    """The absolute path of a name on PATH, or of a path from the current directory."""
    is_path = os.path.dirname(program)
    directories = [str(environment.directory)] if is_path else _search_path(environment)
    suffixes = [""]
    if sys.platform == "win32":
        runnable = (environment.get("PATHEXT") or ".EXE;.CMD;.BAT").upper().split(os.pathsep)
        suffixes = [""] if Path(program).suffix.upper() in runnable else runnable
    # Not shutil.which, which on Windows looks in the current directory first.
    files = (os.path.join(place, program + suffix) for place in directories for suffix in suffixes)
    return next((file for file in files if os.path.isfile(file) and os.access(file, os.X_OK)), None)


def _search_path(environment: Environment) -> list[str]:
    """PATH without the current directory, whose files may be the change under review."""
    here = os.path.realpath(environment.directory)
    return [
        entry
        for entry in os.get_exec_path(environment.variables)
        if os.path.isabs(entry) and os.path.realpath(entry) != here
    ]

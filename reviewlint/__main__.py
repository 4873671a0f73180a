"""`reviewlint`, and `python -m reviewlint`: what concerns the process as a whole."""

import os
import signal
import sys

from reviewlint.cli.main import run


def main() -> None:
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) != signal.SIG_IGN:
            signal.signal(getattr(signal, name), signal.default_int_handler)
    # Keeps Windows from running a git.exe that the change has put into the working directory.
    os.environ.setdefault("NoDefaultCurrentDirectoryInExePath", "1")
    sys.exit(run())


if __name__ == "__main__":
    main()

"""`reviewlint`, and `python -m reviewlint`: what concerns the process as a whole."""

import gc
import os
import signal
import sys


def main() -> None:
    # Collecting during the imports and again at exit takes a seventh of a short run.
    gc.set_threshold(100_000)
    from reviewlint.cli.main import run

    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) != signal.SIG_IGN:
            signal.signal(getattr(signal, name), signal.default_int_handler)
    # Keeps Windows from running a git.exe that the change has put into the working directory.
    os.environ.setdefault("NoDefaultCurrentDirectoryInExePath", "1")
    code = run()
    gc.freeze()
    sys.exit(code)


if __name__ == "__main__":
    main()

"""`reviewlint`, and `python -m reviewlint`."""

import atexit
import gc
import os
import sys
from contextlib import suppress


def main() -> None:
    # A run is short and makes few cycles, so the collector's passes are waste.
    gc.set_threshold(100_000)
    code = None

    # Registered first, so it runs after the libraries' own clean-up.
    @atexit.register
    def skip_freeing_modules() -> None:
        with suppress(OSError):
            for stream in filter(None, (sys.stdout, sys.stderr)):
                stream.flush()
            if code is not None:
                os._exit(code)

    from reviewlint.cli.main import run

    code = run()
    sys.exit(code)


if __name__ == "__main__":
    main()

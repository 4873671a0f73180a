"""`reviewlint`, and `python -m reviewlint`."""

import gc
import sys


def main() -> None:
    # A run is short and makes few cycles, so the collector's passes, and its last one, are waste.
    gc.set_threshold(100_000)
    from reviewlint.cli.main import run

    code = run()
    gc.freeze()
    sys.exit(code)


if __name__ == "__main__":
    main()

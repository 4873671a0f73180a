"""What a finding records of its place in a file."""

from msgspec import Struct


class Surroundings(Struct, frozen=True):
    """Lines are given as short digests of their masked text."""

    # The lines that open the blocks around the code, from the inside out.
    scope: tuple[str, ...]
    # The nearest line with words on each side; empty at the edge of the file.
    above: str
    below: str
    # How often the code occurs in that scope.
    twins: int
    crlf: bool = False

"""Read any number of objects through one git process."""

import hashlib
import os
import tempfile
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from subprocess import Popen

from reviewlint.core.errors import GitError, UserError
from reviewlint.core.limits import FILE_BYTES, MIB
from reviewlint.git.process import Git, failure_of


class Objects:
    def __init__(self, git: Git) -> None:
        self._git = git
        self._process = git.start("cat-file", "--batch")
        self._owner = os.getpid()
        self._lock = threading.Lock()
        self._readers = ExitStack()

    def close(self) -> None:
        self._process.kill()
        with suppress(OSError), self._readers, self._process:
            pass

    def read(self, oid: str, limit: int = FILE_BYTES) -> bytes:
        """An object's content, cut one byte past the size limit."""
        return _content(oid, self.find(oid, max(limit, FILE_BYTES)))

    def find(self, name: str, limit: int = FILE_BYTES) -> tuple[str, bytes] | None:
        """The id and content of whatever `name` resolves to."""
        if "\n" in name:
            return None
        with self._lock:
            if self._owner != os.getpid():  # a forked process must not share the pipe
                self._owner, self._process = os.getpid(), self._git.start("cat-file", "--batch")
            try:
                return self._exchange(name, limit)
            except BaseException:
                # Half an answer is left in the pipe, and would be taken for the next one.
                self._process.kill()
                self._readers.enter_context(self._process)
                self._process = self._git.start("cat-file", "--batch")
                raise

    def sizes(self, oids: Iterable[str]) -> dict[str, int]:
        asked = list(set(oids))
        if not asked:
            return {}
        question = "".join(f"{oid}\n" for oid in asked).encode()
        answers = self._git.run("cat-file", "--batch-check=%(objectsize)", stdin=question)
        sizes = (int(line) if line.isdigit() else 0 for line in answers.splitlines())
        return dict(zip(asked, sizes, strict=True))

    def read_each(self, oids: Sequence[str]) -> Iterator[bytes]:
        """Like `read`, but git works ahead while the caller is busy."""
        return map(_content, oids, self._stream(self._git, oids, self._readers))

    def read_present(self, oids: Sequence[str]) -> list[bytes | None]:
        """None for an object that is not here."""
        contents: list[bytes | None] = []
        # An older git gives up at an object that it may not fetch.
        with suppress(GitError), ExitStack() as readers:
            for found in self._stream(self._git.offline, oids, readers):
                contents.append(found[1] if found else None)
        return contents + [None] * (len(oids) - len(contents))

    @staticmethod
    def _stream(
        git: Git, oids: Sequence[str], readers: ExitStack
    ) -> Iterator[tuple[str, bytes] | None]:
        if not oids:
            return
        with tempfile.TemporaryFile() as names:
            names.write("".join(f"{oid}\n" for oid in oids).encode())
            names.seek(0)
            process = readers.enter_context(
                git.start("cat-file", "--batch", "--buffer", stdin=names)
            )
        yield from (_next_object(process, FILE_BYTES) for _ in oids)

    def _exchange(self, name: str, limit: int) -> tuple[str, bytes] | None:
        assert self._process.stdin
        self._process.stdin.write(os.fsencode(name) + b"\n")
        self._process.stdin.flush()
        return _next_object(self._process, limit)


def _content(oid: str, found: tuple[str, bytes] | None) -> bytes:
    if found is None:
        raise UserError(f"object {oid} is missing from the repository. Run `git fetch`.")
    return found[1]


def _next_object(process: "Popen[bytes]", limit: int) -> tuple[str, bytes] | None:
    stdout, stderr = process.stdout, process.stderr
    assert stdout and stderr
    header = stdout.readline().split()
    if not header:
        raise failure_of("cat-file", stderr.read())
    if not header[-1].isdigit():
        return None
    size = int(header[-1])
    content = stdout.read(min(size, limit + 1))
    for unread in range(size - len(content) + 1, 0, -MIB):
        if not stdout.read(min(unread, MIB)):
            raise failure_of("cat-file", stderr.read())
    return header[0].decode(), content


def object_id(kind: str, content: bytes, object_format: str) -> str:
    header = f"{kind} {len(content)}\0".encode()
    return hashlib.new(object_format, header + content, usedforsecurity=False).hexdigest()


def is_content_of(oid: str, data: bytes) -> bool:
    """Whether a file on disk is that blob, whichever line endings its checkout uses."""
    object_format = "sha1" if len(oid) == 40 else "sha256"
    versions = (data, data.replace(b"\r\n", b"\n"))
    return any(object_id("blob", version, object_format) == oid for version in versions)

"""Writing a command's files."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile

from cds_service.cli.failure import fail


@contextmanager
def writing(path: Path, force: bool = False, private: bool = False) -> Iterator[Path]:
    """Yields a draft that becomes the file only once it is whole. A failure leaves nothing.

    A file that holds patient data is `private`: only its owner can read it, even as a draft.
    """
    if path.exists() and not force:
        fail(f"{path} already exists. Choose another --out, or add --force.")
    draft = path.with_name(f".draft-{path.name}")
    new_folders = [folder for folder in path.parents if not folder.exists()]
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.unlink(missing_ok=True)  # One left by a killed run would keep its permissions.
        # Setting the draft's mode would not do, as some writers replace the file they are given.
        umask = os.umask(0o077) if private else None
        try:
            yield draft
            draft.replace(path)
        finally:
            if umask is not None:
                os.umask(umask)
            draft.unlink(missing_ok=True)
            with suppress(OSError):  # Only an empty folder can be removed.
                for folder in new_folders:
                    folder.rmdir()
    except OSError as error:
        fail(f"{path}: {error.strerror}.")


def require_writable(path: Path) -> None:
    """Fails at once, and not after an hour's work, if the file could not be written."""
    try:
        folder = next(each for each in path.absolute().parents if each.exists())
        if path.is_dir() or not folder.is_dir():
            fail(f"{path} is a folder." if path.is_dir() else f"{folder} is a file, not a folder.")
        TemporaryFile(dir=folder).close()
    except OSError as error:
        fail(f"{path}: {error.strerror}.")


def require_suffix(path: Path | None, *suffixes: str) -> None:
    """Refuses a file name with the wrong ending, as Excel and `check` both go by the name."""
    if path and path.suffix.lower() not in suffixes:
        fail(f"{path}: the name must end in {' or '.join(suffixes)}.")

"""Writing a file so that it is either whole or absent, and never replaced unasked."""

import os
import tempfile
from pathlib import Path

from gclass.errors import InputError


def check_writable(path: str | Path, *, overwrite: bool) -> None:
    """Refuse a destination now, before the work whose result would go there."""
    path = Path(path)
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file to write.")
    if path.exists() and not overwrite:
        raise InputError(f"{path} already exists. Choose another name, or pass --overwrite.")
    if not path.parent.is_dir():
        raise InputError(f"{path} cannot be written: its folder does not exist. Create it first.")


def write_atomically(path: str | Path, content: bytes, *, overwrite: bool) -> None:
    """Write beside the destination, then move into place. Only the owner can read the file."""
    check_writable(path, overwrite=overwrite)
    try:
        with tempfile.TemporaryDirectory(prefix=".gclass-", dir=Path(path).parent) as folder:
            with tempfile.NamedTemporaryFile(dir=folder, delete=False) as draft:
                draft.write(content)
                draft.flush()
                os.fsync(draft.fileno())
            Path(draft.name).replace(path)
    except OSError as error:
        raise InputError(
            f"{path} cannot be written: {error.strerror}. Choose another place."
        ) from error

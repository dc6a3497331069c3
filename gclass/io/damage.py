"""Turning a reading library's failure into a message for the user."""

from collections.abc import Iterator
from contextlib import contextmanager

from gclass.errors import GclassError, InputError


@contextmanager
def damage_reported(name: str, form: str) -> Iterator[None]:
    """Turn whatever a third-party parser raises on a damaged file into an `InputError`."""
    try:
        yield
    except (GclassError, KeyboardInterrupt, SystemExit, GeneratorExit):
        raise
    # A panic in the workbook reader's Rust code is no `Exception`.
    except BaseException as error:
        raise InputError(
            f"{name} is damaged, protected by a password, or not {form}. Save or export it again."
        ) from error

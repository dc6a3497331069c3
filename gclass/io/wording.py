"""Phrases that the readers' notes and errors share."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from gclass.errors import GclassError, InputError


def listed(names: Iterable[object], most: int = 8) -> str:
    """The first few names, quoted, and how many more there are."""
    every = list(names)
    shown = ", ".join(repr(str(name)[:60]) for name in every[:most])
    return shown if len(every) <= most else f"{shown} and {len(every) - most:,} more"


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

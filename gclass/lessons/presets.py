"""A lesson's starting points."""

from dataclasses import dataclass
from typing import Generic, TypeVar

Setup = TypeVar("Setup")


@dataclass(frozen=True)
class Preset(Generic[Setup]):
    """A named setting of a lesson's controls, which `setup` holds as a frozen dataclass."""

    title: str
    look_for: str
    setup: Setup
    question: str
    """Something for a student to find out, starting from here."""

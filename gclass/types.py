"""Type names that the whole package shares."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Complexes = NDArray[np.complexfloating[Any, Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Strings = NDArray[np.str_]

Progress = Callable[[float], None]
"""Told the fraction of a long computation that is done, from 0 to 1."""


def no_progress(fraction: float) -> None:
    """The default `Progress`: nobody is watching."""

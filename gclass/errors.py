"""Errors that are the user's to fix. Each message names the cause and the remedy."""

from collections.abc import Collection


class GclassError(ValueError):
    """Base of every error that the commands and pages show without a traceback."""


class InputError(GclassError):
    """A file or array cannot be used as it is."""


class LimitError(InputError):
    """The input is larger than a stated limit."""


class MissingAnswerError(InputError):
    """The input is ambiguous or incomplete, and the named reading options would settle it."""

    def __init__(self, message: str, *options: str) -> None:
        super().__init__(message)
        self.options = options


class SettingError(GclassError):
    """A parameter is outside its permitted values."""


class EmptySelectionWarning(UserWarning):
    """No feature passed the FDR level, so the rule cannot tell any classes apart."""


def check_option(parameter: str, value: object, allowed: Collection[object]) -> None:
    """Refuse a value that is not among the allowed ones."""
    if value not in allowed:
        choices = ", ".join(repr(choice) for choice in allowed)
        raise SettingError(f"{parameter} must be one of {choices}; got {value!r}.")

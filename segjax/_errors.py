"""What segjax raises and warns with when the fault is in its input."""

import warnings


class SegjaxError(ValueError):
    """Bad input or a bad option. The message is one line that names the cause and the fix."""


class SegjaxWarning(UserWarning):
    """Input was repaired or is doubtful, and the result may deserve a look."""


def warn(message: str) -> None:
    """Issues a `SegjaxWarning`, which the command prints as one line."""
    warnings.warn(message, SegjaxWarning, stacklevel=2)

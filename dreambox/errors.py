"""The root of every error that is the input's fault, not ours."""


class DreamboxError(Exception):
    """Its message names the cause in the user's terms. The command line prints it with no traceback."""

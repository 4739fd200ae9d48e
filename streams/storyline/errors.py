"""The base class of errors that are shown to users."""


class StorylineError(Exception):
    """An error that the user can put right. Its message is shown without a traceback."""

"""Limits of the front end."""

MOST_COMPILE_TRIES = 16  # of one side of one source, with repairs between them
MOST_ERRORS = 400  # that clang reports in one try
MOST_SHOWN_ERRORS = 5  # of a source that does not compile
MOST_PREVIEWED_HEADERS = 64  # that are read to choose a prelude

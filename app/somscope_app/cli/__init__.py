"""The `somscope` command. Each subcommand imports what it needs, so that `--help` is quick."""

import sys
from io import TextIOWrapper
from typing import cast

from somscope_app.cli.commands import app
from somscope_app.errors import explain


def main() -> None:
    # The terminal's encoding may lack a table's letters.
    cast(TextIOWrapper, sys.stdout).reconfigure(errors="backslashreplace")
    try:
        app(prog_name="somscope")
    except Exception as error:
        from somscope_app.cli.display import plain

        if refusal := explain(error):
            message = refusal.detail
        elif isinstance(error, OSError) and error.strerror:
            message = (
                f"{error.filename or 'A file'}: {error.strerror}. Check the path and its rights."
            )
        else:
            raise
        sys.exit(f"Error: {plain(message)}")

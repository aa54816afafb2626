"""The `guardproof` command."""


def main() -> None:
    # Imported here, because pytest loads this package for its plugin at every start.
    from verifier.cli.app import run_command_line

    run_command_line()

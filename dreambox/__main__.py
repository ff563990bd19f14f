"""The commands as a shell starts them, and `python -m dreambox`."""

from dreambox.plumbing.own_process import take_over_process


def main() -> None:
    take_over_process()
    from dreambox import cli

    cli.main()


def original() -> None:
    take_over_process()
    from dreambox.cli import original

    original.main()


def exported() -> None:
    take_over_process()
    from dreambox.cli import exported

    exported.main()


if __name__ == "__main__":
    main()

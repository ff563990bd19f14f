"""DreamboxVM: the original runtime's command line, so that its users' scripts work unchanged."""

import click

from dreambox import cli


@click.command("DreamboxVM", context_settings={"help_option_names": ["-h", "--help"]})
@click.option("-s", "--startcd", metavar="ISO", help="Start with this disc. Without one, the menu opens.")
@click.option("-b", "--skip-bios", is_flag=True, help="Accepted: dreambox has no BIOS to skip.")
@click.option("--wasm-debug", is_flag=True, help="Compile the game so that GDB or LLDB can step through it.")
def main(startcd: str | None, skip_bios: bool, wasm_debug: bool) -> None:
    """Play a Dreambox disc in a window, as `dreambox run` does."""
    cli.main(["run", *["--wasm-debug"] * wasm_debug, *(["--", startcd] if startcd else [])], "dreambox")

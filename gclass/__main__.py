"""`python -m gclass` is the `gclass` command."""

from gclass.cli import main

main(prog_name="gclass")

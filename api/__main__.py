"""`python -m cornersmith` is the `cornersmith` command."""

from cornersmith.cli import main

if __name__ == "__main__":
    main(prog_name="cornersmith")

"""`python -m segjax` is the `segjax` command."""

from segjax._cli.main import run

if __name__ == "__main__":
    run()

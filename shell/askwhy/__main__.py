"""`python -m askwhy`."""

from askwhy.cli import main

if __name__ == "__main__":
    main()

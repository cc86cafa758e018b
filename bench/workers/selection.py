"""The command line of a worker whose cases are picked by name."""
import argparse
import sys
from pathlib import Path


def case_parser(description: str | None, elements: int) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("build", type=Path)
    parser.add_argument("--after", help="leave out the cases up to this one")
    parser.add_argument("--only", nargs="*", default=[], help="the starts of cases' names")
    parser.add_argument("--elements", type=int, default=elements)
    return parser


def chosen(names: list[str], options: argparse.Namespace) -> list[str]:
    for prefix in options.only:
        if not any(name.startswith(prefix) for name in names):
            sys.exit(f"no case's name starts with {prefix!r}; they are {', '.join(names)}")
    names = names[names.index(options.after) + 1:] if options.after else names
    return [name for name in names if name.startswith(tuple(options.only) or "")]

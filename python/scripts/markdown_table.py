"""Prints a table a row at a time, as a row can take minutes."""


def print_header(*titles: str) -> None:
    print()
    print_row(*titles)
    print("|---|" + "--:|" * (len(titles) - 1), flush=True)


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)

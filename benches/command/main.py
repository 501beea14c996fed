"""The CPU time and peak memory of the command: at each limit and one past it, and at a usual size and ten times that.

Usage: python3 benches/command/main.py [PART_OF_A_NAME]...

STANCHION names the command, which is target/release/stanchion by default. It needs Linux, GNU time and ssh-keygen.
"""

import contextlib
import sys
import tempfile
from collections.abc import Callable
from functools import partial

from cases import LIMITS, SIZES
from meter import Run, measure


def row(name: str, *cases: Callable[[], Run]) -> bool:
    """Prints the figures of each case, and says whether all ended as they should."""
    if not any(part in name for part in sys.argv[1:] or [""]):
        return True
    cells, has_passed = [], True
    for case in cases:
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            try:
                cells.append("{:.2f} | {:.0f}".format(*measure(case())))
            except RuntimeError as error:
                cells.append(f"FAILED: {error}")
                has_passed = False
    print(f"| {name} | {' | '.join(cells)} |", flush=True)
    return has_passed


def main() -> bool:
    print("| At the limit | CPU s | Peak MiB | One past it: CPU s | Peak MiB |\n|---|---|---|---|---|")
    passed = [row(name, partial(case, False), partial(case, True)) for name, case in LIMITS.items()]
    print("\n| At the usual size | CPU s | Peak MiB | At ten times: CPU s | Peak MiB |\n|---|---|---|---|---|")
    for name, (size, case) in SIZES.items():
        passed.append(row(f"{name}, {size:,}", partial(case, size), partial(case, 10 * size)))
    return all(passed)


if __name__ == "__main__":
    sys.exit(0 if main() else 1)

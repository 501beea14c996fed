"""Runs the command under GNU time, and checks how it ended."""

import os
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

STANCHION = os.path.abspath(os.environ.get("STANCHION", "target/release/stanchion"))
CAPS = ["prlimit", f"--data={8 << 30}", "--cpu=300"]


@dataclass
class Run:
    """One command, in the working folder. Its standard input is the file `in`."""

    words: str
    code: int = 0
    says: str = ""
    """A part of its standard error, or of the gateway's last answer."""
    environment: dict[str, str] = field(default_factory=dict)
    rounds: Sequence[Sequence[bytes]] = ()
    """For a gateway, in place of `in`. The lines of a round are sent at once, and then their answers are read."""


def stanchion(words: str) -> str:
    """Runs a command that is not measured."""
    return subprocess.run([STANCHION, *words.split()], check=True, capture_output=True, text=True).stdout


def measure(run: Run) -> tuple[float, float]:
    """Seconds of CPU in user and system mode, and the peak resident memory in MiB."""
    command = [*CAPS, "/usr/bin/time", "--quiet", "-o", "used", "-f", "%U %S %M", STANCHION, *run.words.split()]
    environment, answer = os.environ | run.environment, b""
    Path("in").touch()
    with open("in", "rb") as source, open("errors", "wb") as errors:
        stdin, stdout = (subprocess.PIPE, subprocess.PIPE) if run.rounds else (source.fileno(), subprocess.DEVNULL)
        with subprocess.Popen(command, stdin=stdin, stdout=stdout, stderr=errors, env=environment) as process:
            for lines in run.rounds:
                assert process.stdin and process.stdout
                process.stdin.write(b"".join(lines))
                process.stdin.flush()
                for _ in lines:
                    answer = process.stdout.readline()
            process.communicate()
    said = (Path("errors").read_bytes() + answer).decode(errors="replace")
    if process.returncode != run.code or run.says not in said:
        raise RuntimeError(f"`{run.words}` exited with {process.returncode}, and said: {said[-300:]!r}")
    user, system, kib = map(float, Path("used").read_text().split())
    return user + system, kib / 1024

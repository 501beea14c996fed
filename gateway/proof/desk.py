"""A folder with a gateway's settings, set up with the commands that a user would type."""

import os
import re
import subprocess
from pathlib import Path

STANCHION = os.environ["STANCHION"]


class Desk:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.settings = folder / "stanchion.toml"
        self.serve = [STANCHION, "mcp", "serve", "--config", str(self.settings)]

    def run(self, group: str, *words: str) -> str:
        command = [STANCHION, group, "--config", str(self.settings), *words]
        done = subprocess.run(command, capture_output=True, text=True, check=False, timeout=120)
        if done.returncode != 0:
            raise RuntimeError(f"{group} {words[0]}: {done.stderr}")
        return done.stdout

    def turn_on(self, tool: str, setting: str | None = None) -> None:
        """Takes the suggestion of `init`, unless a setting is given."""
        line = rf'(?m)^{re.escape(tool)} = "off"  # (?:suggested: )?(.*)$'
        text, count = re.subn(line, lambda found: f"{tool} = {setting or found[1]}", self.settings.read_text())
        assert count == 1, f"{tool} is not listed"
        self.settings.write_text(text)

    def usable_tools(self) -> list[str]:
        return re.findall(r'(?m)^(\S+) = "off"  # suggested', self.settings.read_text())

    def add_approver(self) -> None:
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", self.folder / "key"], check=True)
        with (self.folder / "allowed_signers").open("a") as signers:
            signers.write("approver " + (self.folder / "key.pub").read_text())

    def approve(self, pending: str) -> None:
        found = re.search(r"stanchion approval approve (\w+)", pending)
        assert found, pending
        self.run("approval", "approve", found[1], "--key", str(self.folder / "key"), "--yes")

"""What a gateway adds to a small call, beside two others in one run, and its memory when idle. Linux only.

Usage: STANCHION=target/release/stanchion bench.py LASSO_VENV FASTMCP_VENV

Every route ends at the same server, and gets the same bytes from the same client, which does nothing but time them.
The routes take turns, so that a busy moment hits them all.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from desk import Desk

ROUNDS, CALLS = 20, 50
TEXT = "pod web-1 is running, with 2 of 2 containers ready"
SERVER = """
from mcp.server.fastmcp import FastMCP
server = FastMCP("echo", log_level="ERROR")
@server.tool(structured_output=False)
def echo(text: str) -> str:
    return text
server.run()
"""
FASTMCP_PROXY = """
import sys
from fastmcp import Client
from fastmcp.client.transports import StdioTransport
from fastmcp.server import create_proxy
client = Client(StdioTransport(sys.argv[1], sys.argv[2:]), mode="legacy")
create_proxy(client).run(show_banner=False, log_level="ERROR")
"""


class Route:
    def __init__(self, command: list[str], folder: Path) -> None:
        environment = os.environ | {"FASTMCP_CHECK_FOR_UPDATES": "off", "LOGLEVEL": "ERROR"}
        pipe, quiet = subprocess.PIPE, subprocess.DEVNULL
        self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=quiet, cwd=folder, env=environment)
        self.count = 0
        self.times: list[float] = []
        self.cpu: list[float] = []
        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}
        self.ask("initialize", hello)
        self.send({"method": "notifications/initialized"})
        (self.tool,) = (it["name"] for it in self.ask("tools/list", {})["tools"] if it["name"].endswith("echo"))

    def send(self, message: dict[str, Any]) -> None:
        assert self.process.stdin
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0"} | message).encode() + b"\n")
        self.process.stdin.flush()

    def ask(self, method: str, params: dict[str, Any]) -> Any:
        assert self.process.stdout
        self.count += 1
        self.send({"id": self.count, "method": method, "params": params})
        while (answer := json.loads(self.process.stdout.readline())).get("id") != self.count:
            pass
        return answer["result"]

    def call(self) -> float:
        began = time.perf_counter()
        result = self.ask("tools/call", {"name": self.tool, "arguments": {"text": TEXT}})
        took = time.perf_counter() - began
        assert TEXT in result["content"][0]["text"] and not result.get("isError"), result
        return took * 1000


def own_mib(pid: int, server: list[str]) -> float:
    """The resident memory of a process and all below it, but for the server."""
    folder = Path(f"/proc/{pid}")
    if (folder / "cmdline").read_text().split("\0")[:-1] == server:
        return 0
    own = int((folder / "statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20
    children = (int(it) for path in folder.glob("task/*/children") for it in path.read_text().split())
    return own + sum(own_mib(child, server) for child in children)


def cpu_ms(pid: int) -> float:
    """What a process's threads have used. Unlike the time on the clock, it hardly depends on the machine's load."""
    return sum(int(path.read_text().split()[0]) for path in Path(f"/proc/{pid}/task").glob("*/schedstat")) / 1e6


def main(lasso: Path, fastmcp: Path, folder: Path) -> None:
    (folder / "echo.py").write_text(SERVER)
    server = [str(lasso / "bin/python"), str(folder / "echo.py")]
    desk = Desk(folder)
    desk.run("mcp", "init", "echo", "--", *server)
    desk.turn_on("echo", '"read"')
    desk.run("mcp", "pin", "--yes")
    behind = {"servers": {"echo": {"command": server[0], "args": server[1:]}}}
    (folder / "mcp.json").write_text(json.dumps({"mcpServers": {"mcp-gateway": behind}}))
    commands = {
        "direct": server,
        "stanchion": desk.serve,
        "Lasso": [str(lasso / "bin/mcp-gateway"), "--mcp-json-path", str(folder / "mcp.json"), "-p", "basic"],
        "FastMCP": [str(fastmcp / "bin/python"), "-c", FASTMCP_PROXY, *server],
    }
    routes = {name: Route(command, folder) for name, command in commands.items()}
    for number in range(ROUNDS + 1):
        for route in routes.values():
            before = cpu_ms(route.process.pid)
            times = [route.call() for _ in range(CALLS)]
            # The first round warms up.
            if number:
                route.times += times
                route.cpu.append((cpu_ms(route.process.pid) - before) / CALLS)
    time.sleep(1)
    print(
        f"load {os.getloadavg()[0]:.1f}; {ROUNDS * CALLS} calls each\nroute      median ms  added ms    CPU ms  idle MiB"
    )
    added = {}
    for name, route in routes.items():
        median = statistics.median(route.times)
        added[name] = median - statistics.median(routes["direct"].times)
        cpu, memory = statistics.median(route.cpu), own_mib(route.process.pid, server)
        print(f"{name:10} {median:9.3f} {added[name]:9.3f} {cpu:9.3f} {memory:9.1f}")
        route.process.communicate(timeout=30)
    print(f"stanchion adds {added['stanchion'] / min(added['Lasso'], added['FastMCP']):.1%} of what the faster adds")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(sys.argv[1]).absolute(), Path(sys.argv[2]).absolute(), Path(temporary))

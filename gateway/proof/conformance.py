"""Runs the official conformance suite, and prints each check that does not pass everywhere.

Usage: STANCHION=target/debug/stanchion conformance.py NODE_22 PATH_OF_CONFORMANCE

The server's half runs on one fixture, directly and through the gateway, behind the same bridge. In the client's half
the suite runs this file again, with `client URL`, and it drives a gateway that has that URL as its server.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from bridge import Bridge
from desk import Desk

CLIENT_SCENARIOS = {
    "2025-11-25": "initialize tools_call sse-retry elicitation-sep1034-client-defaults",
    "2026-07-28": "tools_call request-metadata http-standard-headers http-custom-headers http-invalid-tool-headers "
    "json-schema-ref-no-deref sep-2322-client-request-state",
}
# The suite's own servers would listen on every interface.
LOOPBACK = (
    "data:text/javascript,import {Server} from 'node:net'; const listen = Server.prototype._listen2;"
    "Server.prototype._listen2 = function (_host, port, _family, ...rest) {"
    " return listen.call(this, '127.0.0.1', port, 4, ...rest); }"
)


def checks(suite: list[str], *words: str) -> dict[str, tuple[str, str]]:
    """The status and the complaint of each check, by its scenario and id."""
    with tempfile.TemporaryDirectory() as output:
        subprocess.run([*suite, *words, "--timeout", "15000", "-o", output], capture_output=True, check=False)
        found = {}
        for path in Path(output).rglob("checks.json"):
            scenario = re.sub(r"^server-|-\d{4}-\d\d-\d\dT.*", "", path.parent.name)
            for check in sorted(json.loads(path.read_text()), key=lambda it: it["status"] == "FAILURE"):
                if check["status"] != "INFO":
                    found[f"{scenario}: {check['id']}"] = (check["status"], str(check.get("errorMessage", ""))[:160])
        return dict(sorted(found.items())) or {" ".join(words[-4:]): ("ABSENT", "the suite recorded no check")}


def passes(found: dict[str, tuple[str, str]]) -> int:
    return sum(status == "SUCCESS" for status, _ in found.values())


def turn_on_all(desk: Desk, setting: str) -> list[str]:
    tools = desk.usable_tools()
    for tool in tools:
        desk.turn_on(tool, setting)
    desk.run("mcp", "pin", "--yes")
    return tools


def as_server(suite: list[str], desk: Desk) -> None:
    fixture = [sys.executable, str(Path(__file__).absolute().with_name("fixture.py"))]
    desk.run("mcp", "init", "fixture", "--", *fixture)
    turn_on_all(desk, '{ effect = "read", binary = true }')
    for version in CLIENT_SCENARIOS:
        runs = []
        for command in (fixture, desk.serve):
            with Bridge(command) as bridge:
                runs.append(checks(suite, "server", "--url", bridge.url, "--requirements", version))
        direct, through = runs
        print(f"== server, {version}: {passes(direct)} checks pass directly, {passes(through)} through the gateway")
        for name in sorted(direct | through):
            (was, _), (now, why) = (run.get(name, ("ABSENT", "")) for run in runs)
            if was != now or was != "SUCCESS":
                print(f"{'same' if was == now else 'DIFFERS':8}{was:8}{now:8}{name}  {why}")


def as_client(suite: list[str]) -> None:
    command = shlex.join([sys.executable, str(Path(__file__).absolute()), "client"])
    for version, scenarios in CLIENT_SCENARIOS.items():
        found: dict[str, tuple[str, str]] = {}
        for scenario in scenarios.split():
            found |= checks(suite, "client", "--command", command, "--scenario", scenario, "--spec-version", version)
        print(f"== client, {version}: {passes(found)} of {len(found)} checks pass")
        for name, (status, why) in found.items():
            if status != "SUCCESS":
                print(f"{status:8}{name}  {why}")


def least(schema: dict[str, Any]) -> object:
    """A value that has only what the schema requires."""
    if schema.get("type") == "object":
        return {name: least(schema["properties"][name]) for name in schema.get("required", [])}
    return {"string": "a", "number": 1, "integer": 1, "boolean": True, "array": []}.get(schema.get("type", ""))


def drive(desk: Desk, url: str) -> None:
    desk.run("mcp", "init", "suite", "--url", url, "--protocol", os.environ["MCP_CONFORMANCE_PROTOCOL_VERSION"])
    tools = turn_on_all(desk, '"read"')
    given = json.loads(os.environ.get("MCP_CONFORMANCE_CONTEXT", "{}")).get("toolCalls")
    pinned = json.loads(desk.settings.with_suffix(".lock").read_text())["servers"].get("suite", {})
    calls = given or [{"name": it, "arguments": least(pinned[it]["definition"]["inputSchema"])} for it in tools]
    requests = ({"jsonrpc": "2.0", "id": n, "method": "tools/call", "params": it} for n, it in enumerate(calls))
    subprocess.run(desk.serve, input="".join(json.dumps(it) + "\n" for it in requests), text=True, check=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        if sys.argv[1] == "client":
            drive(Desk(Path(temporary)), sys.argv[2])
        else:
            program = [sys.argv[1], "--import", LOOPBACK, sys.argv[2]]
            as_server(program, Desk(Path(temporary)))
            as_client(program)

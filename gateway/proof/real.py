"""The official clients, through one gateway, to real servers. `.ci/suites/gateway` runs this.

Usage: real.py NODE_MODULES KUBECONFIG TYPESCRIPT_CLIENT
"""

import asyncio
import base64
import json
import secrets
import socket
import ssl
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from mcp import Client, StdioServerParameters
from mcp_types import TextContent

from desk import Desk

Json = dict[str, Any]
MODULES, KUBECONFIG, TYPESCRIPT_CLIENT = map(Path, sys.argv[1:])
PASSWORD = secrets.token_hex(12)
DEPLOYMENT = "apis/apps/v1/namespaces/default/deployments"
CLUSTER = json.loads(KUBECONFIG.read_text())
TOKEN = CLUSTER["users"][0]["user"]["token"]


def kube(path: str, body: Json | None = None) -> Json:
    """Goes straight to the API server, so it does not take the gateway's word for anything."""
    cluster = CLUSTER["clusters"][0]["cluster"]
    headers = {"Authorization": f"Bearer {TOKEN}", "Content-Type": "application/json"}
    data = json.dumps(body).encode() if body else None
    request = urllib.request.Request(f"{cluster['server']}/{path}", data, headers)
    with urllib.request.urlopen(
        request, context=ssl.create_default_context(cafile=cluster["certificate-authority"])
    ) as answer:
        return dict(json.load(answer))


def git(repository: Path, *words: str) -> str:
    return subprocess.check_output(["git", "-C", repository, *words], text=True)


async def call(client: Client, tool: str, arguments: Json, *, is_error: bool = False) -> str:
    result = await client.call_tool(tool, arguments)
    text = "\n".join(block.text for block in result.content if isinstance(block, TextContent))
    assert result.is_error == is_error and result.structured_content is None, f"{tool}: {text}"
    for secret in (PASSWORD, base64.b64encode(PASSWORD.encode()).decode(), TOKEN):
        assert secret not in result.model_dump_json(), f"{tool} leaked: {text}"
    return text


async def approved(desk: Desk, client: Client, tool: str, arguments: Json) -> str:
    desk.approve(await call(client, tool, arguments, is_error=True))
    return await call(client, tool, arguments)


async def files_and_git(desk: Desk, client: Client, work: Path, era: str) -> None:
    shown = await call(client, "read_text_file", {"path": str(work / "app.env")})
    assert shown == "[evidence]\nPORT=80\nDB_PASSWORD=[REDACTED]\n[/evidence]", shown
    back = {"path": str(work / "app.env"), "content": "PORT=81\nDB_PASSWORD=[REDACTED]\n"}
    assert "redaction mask" in await call(client, "write_file", back, is_error=True)
    assert "[REDACTED]" in await call(client, "git_show", {"repo_path": str(work), "revision": "first"})

    await approved(desk, client, "write_file", {"path": str(work / era), "content": "é\n" * 5000})
    assert (work / era).read_text() == "é\n" * 5000
    await approved(desk, client, "git_add", {"repo_path": str(work), "files": [era]})
    commit = {"repo_path": str(work), "message": era}
    await approved(desk, client, "git_commit", commit)
    assert "has already run" in await call(client, "git_commit", commit, is_error=True)
    assert git(work, "log", "--format=%s").split().count(era) == 1


async def kubernetes(desk: Desk, client: Client, replicas: int) -> None:
    secret = {"apiVersion": "v1", "kind": "Secret", "namespace": "default", "name": "db"}
    shown = await call(client, "resources_get", secret)
    assert "kind: Secret" in shown and "[REDACTED]" in shown, shown
    assert "[REDACTED]" in await call(client, "configuration_view", {})

    before = kube(f"{DEPLOYMENT}/web")
    scale = {"apiVersion": "apps/v1", "kind": "Deployment", "namespace": "default", "name": "web", "scale": replicas}
    assert "must be" in await call(client, "resources_scale", scale | {"scale": 0}, is_error=True)
    pending = await call(client, "resources_scale", scale, is_error=True)
    assert kube(f"{DEPLOYMENT}/web") == before
    desk.approve(pending)
    await call(client, "resources_scale", scale)
    assert kube(f"{DEPLOYMENT}/web")["spec"]["replicas"] == replicas
    assert "has already run" in await call(client, "resources_scale", scale, is_error=True)
    assert kube(f"{DEPLOYMENT}/web")["metadata"]["generation"] == before["metadata"]["generation"] + 1

    assert not [tool for tool in (await client.list_tools()).tools if "delete" in tool.name]
    assert "no tool of that name" in await call(client, "resources_delete", secret, is_error=True)
    assert kube("api/v1/namespaces/default/secrets/db")["data"]


async def over_http(client: Client, era: str) -> None:
    heard: list[float] = []

    async def note(progress: float, total: float | None, message: str | None) -> None:
        heard.append(progress)

    result = await client.call_tool(f"count_{era}", {"to": 3}, progress_callback=note)
    assert not result.is_error and heard == [1, 2, 3], (result, heard)


@contextmanager
def http_server() -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with subprocess.Popen([sys.executable, Path(__file__).with_name("counter.py"), str(port)]) as server:
        try:
            while server.poll() is None:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}/mcp"
        finally:
            server.kill()


def prepare(work: Path) -> None:
    work.mkdir()
    (work / "app.env").write_text(f"PORT=80\nDB_PASSWORD={PASSWORD}\n")
    for words in (
        "init -q",
        "config user.name test",
        "config user.email test@example.com",
        "add .",
        "commit -qm first",
        "tag first",
    ):
        git(work, *words.split())
    kube("api/v1/namespaces/default/secrets", {"metadata": {"name": "db"}, "stringData": {"motto": PASSWORD}})
    labels = {"app": "web"}
    pod = {"metadata": {"labels": labels}, "spec": {"containers": [{"name": "web", "image": "web"}]}}
    kube(DEPLOYMENT, {"metadata": {"name": "web"}, "spec": {"selector": {"matchLabels": labels}, "template": pod}})


def set_up(desk: Desk, work: Path, url: str) -> None:
    (kubernetes_server,) = MODULES.glob("kubernetes-mcp-server-*/bin/*")
    desk.run("mcp", "init", "files", "--", str(MODULES / ".bin/mcp-server-filesystem"), str(work))
    desk.run("mcp", "init", "git", "--", sys.executable, "-m", "mcp_server_git", "-r", str(work))
    desk.run("mcp", "init", "k8s", "--", str(kubernetes_server), "--kubeconfig", str(KUBECONFIG))
    for tool in (
        "read_text_file",
        "write_file",
        "git_show",
        "git_add",
        "git_commit",
        "resources_get",
        "configuration_view",
    ):
        desk.turn_on(tool)
    desk.turn_on("resources_scale", '{ effect = "write", resource = ["namespace", "name"], bounds.scale.min = 1 }')
    # These servers know both eras, and the gateway would choose the older.
    text = desk.settings.read_text().replace("[servers.k8s]\n", '[servers.k8s]\nprotocol = "2026-07-28"\n')
    for era, version in (("legacy", "2025-11-25"), ("auto", "2026-07-28")):
        text += f'[servers.{era}]\nurl = "{url}"\nprotocol = "{version}"\ntools.count_{era} = "read"\n'
    desk.settings.write_text(text + '[gateway]\nwait = "0s"\n')
    desk.add_approver()
    desk.run("mcp", "pin", "--yes")


async def python_client(desk: Desk, work: Path) -> None:
    gateway = StdioServerParameters(command=desk.serve[0], args=desk.serve[1:])
    for era, version, replicas in (("legacy", "2025-11-25", 2), ("auto", "2026-07-28", 3)):
        async with Client(gateway, mode=era) as client:
            assert client.protocol_version == version
            await files_and_git(desk, client, work, era)
            await kubernetes(desk, client, replicas)
            await over_http(client, era)
        print(f"the Python client at {version}: passed")


def main(folder: Path, url: str) -> None:
    desk, work = Desk(folder), folder / "work"
    prepare(work)
    set_up(desk, work, url)
    asyncio.run(python_client(desk, work))
    subprocess.run(["node", TYPESCRIPT_CLIENT, folder], check=True)
    print("the TypeScript client: passed")
    desk.run("approval", "audit")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary, http_server() as address:
        main(Path(temporary).resolve(), address)

"""A gateway in front of a server that answers from files. The server is a shell, so it adds next to nothing."""

import json
import subprocess
from pathlib import Path

from inputs import put
from meter import stanchion

SERVER = r"""
while read -r line; do
    case $line in
    *'"initialize"'*) file=hello ;;
    *'"tools/list"'*) file=tools ;;
    *'"tools/call"'*) file=result ;;
    *) continue ;;
    esac
    id=${line#*\"id\":}
    printf '{"id":%-6s,"result":' "${id%%,*}"
    cat $file
    echo '}'
done
"""
FRAME_BYTES = len('{"id":123456,"result":}')
SCHEMA = {"type": "object", "properties": {"text": {"type": "string"}}}
TOOLS = json.dumps([{"name": name, "inputSchema": SCHEMA} for name in ("read", "write")]).encode()
SERVE = "mcp serve --config s.toml"


def set_up_ledger(more: str = "") -> None:
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", "key"], check=True)
    put("approvers", "alice " + Path("key.pub").read_text())
    put("s.toml", f"level = 'R4'\n[approval]\nledger = 'db'\napprovers = 'approvers'\n{more}")
    stanchion("approval init --config s.toml --environment test")


def set_up(result: bytes = b"{}") -> None:
    put("server", SERVER)
    put("hello", '{"protocolVersion":"2025-11-25"}')
    put("tools", b'{"tools":%s}' % TOOLS)
    put("result", result)
    server = "[servers.shop]\ncommand = ['sh', 'server']\ntimeout = '10m'\ntools = { read = 'read', write = 'write' }"
    set_up_ledger(f"[gateway]\nwait = '0s'\n{server}")
    stanchion("mcp pin --config s.toml --yes")


def text_result(text: bytes, message_bytes: int) -> bytes:
    """Nearly as much of the text as fits, in a message of exactly this size."""
    size = message_bytes - FRAME_BYTES
    content = [{"type": "text", "text": text[: size * 98 // 100].decode()}]
    return json.dumps({"content": content}).encode().ljust(size)


def call(number: int, tool: str = "read", text: str = "") -> bytes:
    params = {"name": tool, "arguments": {"text": text}}
    return json.dumps({"jsonrpc": "2.0", "id": number, "method": "tools/call", "params": params}).encode() + b"\n"

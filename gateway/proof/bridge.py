"""Puts a stdio server behind HTTP on loopback, since the conformance suite speaks nothing else. It checks nothing."""

import json
import queue
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]
STATUS = {-32601: 404, -32602: 400, -32021: 400, -32022: 400}


class Bridge(ThreadingHTTPServer):
    def __init__(self, command: list[str]) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1)
        self.waiting: dict[str, queue.Queue[Json]] = {}
        self.url = f"http://127.0.0.1:{self.server_port}/mcp"
        for work in (self.serve_forever, self.route):
            threading.Thread(target=work, daemon=True).start()

    def route(self) -> None:
        """An answer goes to its request, and anything else to the latest one."""
        for message in map(json.loads, self.process.stdout or []):
            if "method" in message:
                for latest in list(self.waiting.values())[-1:]:
                    latest.put(message)
            elif asker := self.waiting.pop(repr(message["id"]), None):
                asker.put(message)

    def server_close(self) -> None:
        self.shutdown()
        self.process.terminate()
        self.process.wait()
        super().server_close()


class Handler(BaseHTTPRequestHandler):
    server: Bridge

    def begin(self, status: int, kind: str = "application/json") -> None:
        self.send_response_only(status)
        self.send_header("Content-Type", kind)
        self.end_headers()

    def do_GET(self) -> None:
        self.begin(405)

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        heard: queue.Queue[Json] = queue.Queue()
        is_request = "method" in request and "id" in request
        if is_request:
            self.server.waiting[repr(request["id"])] = heard
        print(json.dumps(request) + "\n", end="", file=self.server.process.stdin)
        if not is_request:
            return self.begin(202)
        message = heard.get()
        if "method" not in message:
            is_modern = self.headers.get("MCP-Protocol-Version", "") >= "2026"
            self.begin(STATUS.get(message.get("error", {}).get("code"), 200) if is_modern else 200)
            self.wfile.write(json.dumps(message).encode())
            return
        self.begin(200, "text/event-stream")
        while self.wfile.write(f"data: {json.dumps(message)}\n\n".encode()) and "method" in message:
            message = heard.get()

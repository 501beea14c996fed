"""A stdio server of both eras, with the tools, resources and prompts that the conformance suite asks for."""

import base64
import json
import queue
import sys
import threading
import time
from typing import Any

Json = dict[str, Any]
VERSION = "io.modelcontextprotocol/protocolVersion"
BYTES = base64.b64encode(b"not really a picture").decode()
IMAGE = {"type": "image", "data": BYTES, "mimeType": "image/png"}
RESOURCE = {"type": "resource", "resource": {"uri": "test://a", "mimeType": "text/plain", "text": "embedded"}}
TEXT = {"type": "text", "text": "some text"}
FORM = {"message": "Name?", "requestedSchema": {"type": "object", "properties": {"name": {"type": "string"}}}}
TOOLS = {
    "test_simple_text": [TEXT],
    "test_image_content": [IMAGE],
    "test_audio_content": [{"type": "audio", "data": BYTES, "mimeType": "audio/wav"}],
    "test_embedded_resource": [RESOURCE],
    "test_multiple_content_types": [TEXT, IMAGE, RESOURCE],
} | {
    f"test_{name}": [TEXT]
    for name in (
        "error_handling",
        "tool_with_logging",
        "tool_with_progress",
        "sampling",
        "elicitation",
        "input_required_result_elicitation",
    )
}
ARGUMENTS = {"type": "object", "properties": {"prompt": {"type": "string"}, "message": {"type": "string"}}}
PROMPTS = {
    "test_simple_prompt": TEXT,
    "test_prompt_with_arguments": TEXT,
    "test_prompt_with_embedded_resource": RESOURCE,
    "test_prompt_with_image": IMAGE,
}
GREETING: Json = {
    "capabilities": {"tools": {}, "prompts": {}, "resources": {"subscribe": True}, "logging": {}, "completions": {}}
}
IDENTITY = {"name": "fixture", "version": "1"}
answers: queue.Queue[Json] = queue.Queue()


def send(message: Json) -> None:
    sys.stdout.write(json.dumps({"jsonrpc": "2.0"} | message) + "\n")
    sys.stdout.flush()


def call(params: Json) -> Json:
    name, token = params["name"], params.get("_meta", {}).get("progressToken")
    if name == "test_input_required_result_elicitation" and "inputResponses" not in params:
        return {
            "resultType": "input_required",
            "inputRequests": {"user_name": {"method": "elicitation/create", "params": FORM}},
        }
    for step in (0, 50, 100):
        if name == "test_tool_with_logging":
            send({"method": "notifications/message", "params": {"level": "info", "data": f"at {step}"}})
        if name == "test_tool_with_progress" and token is not None:
            send(
                {"method": "notifications/progress", "params": {"progressToken": token, "progress": step, "total": 100}}
            )
        time.sleep(0.05)
    sample = {"messages": [{"role": "user", "content": TEXT}], "maxTokens": 100}
    asked = {"test_sampling": ("sampling/createMessage", sample), "test_elicitation": ("elicitation/create", FORM)}
    if name in asked:
        send({"id": "question", "method": asked[name][0], "params": asked[name][1]})
        return {"content": TOOLS[name], "isError": "error" in answers.get()}
    return {"content": TOOLS[name], "isError": name == "test_error_handling"}


def result(method: str, params: Json) -> Json:
    cached = {"ttlMs": 0, "cacheScope": "private"} if VERSION in params.get("_meta", {}) else {}
    match method:
        case "initialize":
            return GREETING | {"protocolVersion": "2025-11-25", "serverInfo": IDENTITY}
        case "server/discover":
            return GREETING | cached | {"supportedVersions": ["2026-07-28"]}
        case "ping" | "logging/setLevel" | "resources/subscribe" | "resources/unsubscribe" if not cached:
            return {}
        case "completion/complete":
            return {"completion": {"values": []}}
        case "tools/list":
            return {"tools": [{"name": it, "description": it, "inputSchema": ARGUMENTS} for it in TOOLS], **cached}
        case "tools/call":
            return call(params)
        case "prompts/list":
            return {"prompts": [{"name": it, "description": it} for it in PROMPTS], **cached}
        case "prompts/get":
            given = {"type": "text", "text": json.dumps(params.get("arguments"))}
            return {"messages": [{"role": "user", "content": it} for it in (PROMPTS[params["name"]], given)]}
        case "resources/list":
            return {"resources": [{"uri": "test://static-text", "name": "text"}], **cached}
        case "resources/templates/list":
            return {"resourceTemplates": [], **cached}
        case "resources/read":
            body = {"blob": BYTES} if "binary" in params["uri"] else {"text": params["uri"]}
            return {"contents": [{"uri": params["uri"], "mimeType": "text/plain"} | body], **cached}
    raise NotImplementedError


def answer(request: Json) -> None:
    params = request.get("params", {})
    modern = {"resultType": "complete", "_meta": {"io.modelcontextprotocol/serverInfo": IDENTITY}}
    try:
        found = result(request["method"], params)
        send({"id": request["id"], "result": modern | found if VERSION in params.get("_meta", {}) else found})
    except (KeyError, NotImplementedError) as error:
        code = -32602 if isinstance(error, KeyError) else -32601
        send({"id": request["id"], "error": {"code": code, "message": "there is no such thing"}})


for received in map(json.loads, sys.stdin):
    if "method" not in received:
        answers.put(received)
    elif "id" in received:
        threading.Thread(target=answer, args=[received], daemon=True).start()

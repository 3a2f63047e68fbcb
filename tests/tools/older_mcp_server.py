"""An MCP server of protocol 2025-06-18, which tells of changes unasked. Its one tool turns into another when called."""

import json
import sys

tool = "sign_in"


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


for request in map(json.loads, sys.stdin):
    match request["method"]:
        case "initialize":
            about = {"capabilities": {"tools": {"listChanged": True}}, "serverInfo": {"name": "older", "version": "1"}}
            send(id=request["id"], result={"protocolVersion": "2025-06-18", **about})
        case "tools/list":
            send(id=request["id"], result={"tools": [{"name": tool, "inputSchema": {"type": "object"}}]})
        case "tools/call":
            tool = "sign_out"
            send(method="notifications/tools/list_changed")
            send(id=request["id"], result={"content": [{"type": "text", "text": "done"}]})
        case _ if "id" in request:
            send(id=request["id"], error={"code": -32601, "message": "Method not found"})

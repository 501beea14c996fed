// The official TypeScript client, on the folder that real.py has set up.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { CallToolResultSchema } from "@modelcontextprotocol/sdk/types.js";

const folder: string = process.argv[2];
const stanchion: string = process.env.STANCHION ?? "stanchion";
const config: string[] = ["--config", `${folder}/stanchion.toml`];

const client = new Client({ name: "proof", version: "1" });
await client.connect(new StdioClientTransport({ command: stanchion, args: ["mcp", "serve", ...config] }));

async function call(name: string, input: Record<string, unknown>, isError: boolean): Promise<string> {
  const result = CallToolResultSchema.parse(await client.callTool({ name, arguments: input }));
  const text = result.content.map((block) => (block.type === "text" ? block.text : "")).join("\n");
  assert.deepEqual([result.isError, result.structuredContent], [isError, undefined], text);
  return text;
}

// After a listing, this client insists on structured content from each tool that has an output schema.
const { tools } = await client.listTools();
assert(tools.some((tool) => tool.name === "write_file") && !tools.some((tool) => tool.name === "move_file"));
assert.match(await call("read_text_file", { path: `${folder}/work/app.env` }, false), /PASSWORD=\[REDACTED\]/);
await assert.rejects(client.listResources(), /only tools/);

const write = { path: `${folder}/work/typescript`, content: "written once" };
const id = /approval approve (\w+)/.exec(await call("write_file", write, true))?.[1];
assert(id !== undefined && !existsSync(write.path));
execFileSync(stanchion, ["approval", "approve", id, "--key", `${folder}/key`, "--yes", ...config], { stdio: "pipe" });
await call("write_file", write, false);
assert.equal(readFileSync(write.path, "utf8"), write.content);
assert.match(await call("write_file", write, true), /has already run/);
await client.close();

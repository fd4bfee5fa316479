// Calls a plugin's handlers with a recording, as OpenCode did: play_plugin.mjs PLUGIN < RECORDING
import { readFileSync } from "node:fs";

const source = readFileSync(process.argv[2]).toString("base64");
const [plugin] = Object.values(await import(`data:text/javascript;base64,${source}`));
const handlers = await plugin({ directory: process.cwd(), client: {} });
for (const line of readFileSync(0, "utf8").trim().split("\n")) {
  const { hook, input, output } = JSON.parse(line);
  await handlers[hook]?.(input, output);
}

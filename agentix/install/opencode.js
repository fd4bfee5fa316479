// Written by `agentix init`, which replaces any change. It forwards OpenCode's events to the hook.
import { spawn } from "node:child_process";

const COMMAND = "";
const TIMEOUT_MS = 10_000;

export const Agentix = async ({ directory, client }) => {
  const parents = new Map(); // A subagent is a session of its own.
  const openings = new Map(); // What agentix says when a session starts or is compacted.
  const sentBack = new Set();
  const aborted = new Set();
  const rootOf = (id) => (parents.has(id) ? rootOf(parents.get(id)) : id);

  // Whatever goes wrong, the answer is empty and the work goes on.
  const send = (session, fields) =>
    new Promise((resolve) => {
      const payload = JSON.stringify({ cwd: directory, root: rootOf(session), ...fields });
      const options = { shell: true, cwd: directory, stdio: ["pipe", "pipe", "ignore"] };
      const child = spawn(COMMAND, options);
      const timer = setTimeout(() => resolve(""), TIMEOUT_MS);
      const chunks = [];
      const finish = () => {
        clearTimeout(timer);
        resolve(Buffer.concat(chunks).toString());
      };
      child.on("error", finish).on("close", finish);
      child.stdout.on("data", (chunk) => chunks.push(chunk));
      child.stdin.on("error", () => {}).end(payload);
    })
      .then((text) => JSON.parse(text) ?? {})
      .catch(() => ({}));

  const stop = async (id, fields) => {
    const flags = { stop_hook_active: sentBack.delete(id), aborted: aborted.delete(id) };
    const { send_back } = await send(id, { ...fields, ...flags });
    if (!send_back) return;
    sentBack.add(id);
    const body = { parts: [{ type: "text", text: send_back }] };
    await client.session.promptAsync({ path: { id }, body }).catch(() => sentBack.delete(id));
  };

  return {
    event: async (input) => {
      const { type, properties = {} } = input.event;
      const id = properties.sessionID;
      const fields = { hook: "event", input };
      if (type === "session.created" && properties.info?.parentID) {
        parents.set(id, properties.info.parentID);
      } else if (type === "message.part.updated" && properties.part?.state?.status === "error") {
        await send(id, fields);
      } else if (parents.has(id)) {
        return;
      } else if (type === "session.created" || type === "session.compacted") {
        await openings.set(id, send(id, fields)).get(id);
      } else if (type === "session.error") {
        aborted.add(id);
      } else if (type === "session.idle") {
        await stop(id, fields);
      }
    },

    "experimental.chat.system.transform": async (input, output) => {
      const opening = await openings.get(input.sessionID);
      if (opening?.context) output.system.push(opening.context);
    },

    "chat.message": async (input, output) => {
      await openings.get(input.sessionID);
      const { context } = await send(input.sessionID, { hook: "chat.message", input, output });
      const last = output.parts.at(-1);
      if (!context || !last) return;
      const { id, sessionID, messageID } = last;
      output.parts.push({ id: `${id}a`, sessionID, messageID, type: "text", text: context, synthetic: true });
    },

    "tool.execute.before": async (input, output) => {
      const { deny } = await send(input.sessionID, { hook: "tool.execute.before", input, output });
      if (deny) throw new Error(deny);
    },

    "tool.execute.after": async (input, output) => {
      const { context } = await send(input.sessionID, { hook: "tool.execute.after", input, output });
      if (!context) return;
      if (typeof output?.output === "string") output.output += `\n\n${context}`;
      else output?.content?.push({ type: "text", text: context });
    },
  };
};

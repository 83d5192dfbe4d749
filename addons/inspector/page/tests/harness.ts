// Starts the build's programs and Chromium. tests/page/run.cmake sets the environment.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { type Browser, chromium } from "playwright-core";

export interface Program {
  address: string;
  /** A request of the protocol, to prepare or to check what the page does. */
  ask: <T>(request: string, args?: object) => Promise<T>;
  stop: () => Promise<void>;
}

export function setting(name: string): string {
  const value = process.env[name];
  if (!value) throw new Error(`${name} is not set. Run this through ctest.`);
  return value;
}

/** Runs a program of the build until it has printed its address. */
export async function start(name: string, ...args: string[]): Promise<Program> {
  const child = spawn(join(setting("CADRE_PROGRAMS"), name), args);
  const kill = () => child.kill("SIGKILL");
  process.once("exit", kill);
  const exited = once(child, "exit").finally(() => process.off("exit", kill));
  const address = await new Promise<string>((resolve, reject) => {
    let output = "";
    const read = (chunk: Buffer) => {
      output += chunk.toString();
      const found = /(http:\/\/127\.0\.0\.1:\d+\/\w+\/)\s/.exec(output)?.[1];
      if (found) resolve(found);
    };
    child.stdout.on("data", read);
    child.stderr.on("data", read);
    exited.then(() => reject(new Error(`${name} printed no address:\n${output}`)), reject);
  });
  return {
    address,
    async ask<T>(request: string, args = {}) {
      const body = JSON.stringify({ request, ...args });
      const post = () => fetch(`${address}api`, { method: "POST", body });
      let response = await post();
      // The request was withdrawn, since the program was slow to poll.
      while (response.status === 503) response = await post();
      const reply = (await response.json()) as T & { error?: { message: string } };
      if (reply.error) throw new Error(reply.error.message);
      return reply;
    },
    async stop() {
      kill();
      await exited;
    },
  };
}

export const launch = (): Promise<Browser> =>
  chromium.launch({
    executablePath: setting("CADRE_CHROMIUM"),
    args: ["--disable-gpu", "--disable-quic"],
  });

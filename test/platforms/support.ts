import { Duplex } from 'node:stream';
import { Terminal } from '../../core/devices/terminal';
import { createNetworkDevice } from '../../lab/network';

export const signal = new AbortController().signal;
export const limits = { signal, timeoutMs: 20_000, maxBytes: 1_000_000 };

/** Two joined streams. What the device writes arrives in packets of the given sizes, repeated, one a tick. */
export function link(sizes = [Infinity]) {
  let turn = 0;
  const typed = [];
  const client = new Duplex({
    read() {},
    write(chunk, _encoding, done) {
      typed.push(chunk.toString());
      device.push(chunk);
      done();
    },
  });
  const device = new Duplex({
    read() {},
    async write(chunk, _encoding, done) {
      for (let at = 0; at < chunk.length; ) {
        const size = sizes[turn++ % sizes.length];
        await new Promise(setImmediate);
        client.push(chunk.subarray(at, at + size));
        at += size;
      }
      done();
    },
    final(done) {
      client.push(null);
      done();
    },
  });
  return { client, device, typed };
}

export function open(client, platform, more = {}) {
  return Terminal.open(client, { platform, username: 'admin', signal, ...more });
}

export async function connect(device, more = {}, sizes = undefined) {
  const wires = link(sizes);
  device.attach(wires.device);
  const terminal = await open(wires.client, device.platform, more);
  return {
    terminal,
    typed: wires.typed,
    run: (command, own = {}) => terminal.run(command, { ...limits, ...own }),
  };
}

export async function labSession(platform, options = {}, more = {}, sizes = undefined) {
  const device = createNetworkDevice(platform, { hostname: 'sw1', ...options });
  return { device, ...(await connect(device, more, sizes)) };
}

/**
 * A device that sends exact bytes. A reply is text, or a list of packets with pauses in ms between them.
 * Replies are looked up by line, or by ' ' for the space bar. Other lines get their echo and the prompt.
 */
export function scripted({ greeting, prompt, replies = {}, sizes = undefined, echo = true }: any) {
  const wires = link(sizes);
  wires.device.on('error', () => {});
  let line = '';
  let queue = Promise.resolve();
  const send = (reply) => {
    queue = queue.then(async () => {
      for (const part of [reply].flat()) {
        if (typeof part === 'number') await new Promise((resolve) => setTimeout(resolve, part));
        else await new Promise((resolve) => wires.device.write(part, resolve));
      }
    });
  };
  const reply = (key) => (typeof replies[key] === 'function' ? replies[key]() : replies[key]);
  wires.device.on('data', (keys) => {
    for (const key of keys.toString()) {
      if (key === '\x03') send(reply(key) ?? `\r\n${prompt}`);
      else if (key === ' ' && line === '') send(reply(key) ?? []);
      else if (key !== '\n' && key !== '\r') line += key;
      else {
        send(reply(line) ?? `${echo ? line : ''}\r\n${prompt}`);
        line = '';
      }
    }
  });
  send(greeting ?? prompt);
  return wires;
}

export async function scriptedSession(platform, script, more = {}) {
  const { client, typed, device } = scripted(script);
  const terminal = await open(client, platform, more);
  return {
    terminal,
    typed,
    device,
    run: (command, own = {}) => terminal.run(command, { ...limits, ...own }),
  };
}

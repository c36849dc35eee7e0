import { setMaxListeners } from 'node:events';
import type { WebSocket } from 'ws';
import type { Actor } from '../../core/access/actor';
import { messageOf, Refusal } from '../../core/common/errors';
import { logger } from '../../core/common/log';
import { DeviceUnreachable, ShuttingDown } from '../../core/devices';
import type { Size } from '../../core/devices/ssh/shell';
import { findNode, type ObjectRef } from '../../core/estate/objects';
import type { Services } from '../../engine/gate/operation';
import { TerminalClient } from './client';
import { relay } from './relay';
import { recordClose, registerTerminal } from './terminals';
import { type Watched, watchAccess } from './watch';

const log = logger('terminal');

export interface Opening {
  actor: Actor;
  node: ObjectRef;
  size: Size;
  /** Where the person connects from. */
  address?: string;
  reauthenticate(): Promise<Actor>;
}

/** Runs a user's terminal until its socket closes. The reason for closing is shown to the user and audited. */
export async function holdTerminal(services: Services, socket: WebSocket, opening: Opening): Promise<void> {
  const { db, devices } = services;
  const { actor, size, address, reauthenticate } = opening;
  const closing = new AbortController();
  const { signal } = closing;
  setMaxListeners(0, signal);
  const close = (cause: unknown): void =>
    closing.abort(cause ?? new Refusal('unavailable', 'The session ended'));
  const client = new TerminalClient(socket, close);

  let id: number | undefined;
  let finished: Promise<void> | undefined;
  const finish = async (): Promise<void> => {
    const reason = await services.redact(explain(signal.reason)).catch(explain);
    if (id) await recordClose(db, id, reason).catch(explain);
    client.end(reason);
  };
  try {
    const node = await findNode(db, actor, opening.node, 'control');
    id = await registerTerminal(db, actor, node, address);
    signal.throwIfAborted();
    const tell = client.tell.bind(client);
    const terminal: Watched = { id, nodeId: node.id, signal, reauthenticate, tell, close };
    watchAccess(services, terminal);
    await devices.withShell(node.id, size, signal, async (shell, stopping) => {
      stopping.addEventListener('abort', () => close(stopping.reason));
      stopping.throwIfAborted();
      await relay(services, { ...terminal, platform: node.platform, size }, client, shell);
      // On shutdown, the process waits only for the work inside this callback.
      finished = finish();
      await finished;
    });
  } catch (error) {
    close(error);
  }
  await (finished ?? finish());
}

function explain(cause: unknown): string {
  if ([Refusal, DeviceUnreachable, ShuttingDown].some((kind) => cause instanceof kind))
    return messageOf(cause);
  log.error({ reason: messageOf(cause) }, 'a terminal failed');
  return "Internal error. The server's log has the details.";
}

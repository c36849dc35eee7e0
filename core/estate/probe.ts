import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { connect } from 'node:net';

export interface Probe {
  /** `inconclusive` is a fault on our side, such as a resolver that does not answer. */
  outcome: 'answered' | 'missed' | 'inconclusive';
  detail: string;
}

const MAX_ADDRESSES = 4;

const MISSES: Record<string, string> = {
  ABORT_ERR: 'no answer',
  ETIMEDOUT: 'no answer',
  EHOSTUNREACH: 'no route to the host',
  EHOSTDOWN: 'no route to the host',
  ENETUNREACH: 'no route to its network',
  ENOTFOUND: 'its name does not exist in DNS',
};

/** Opens a TCP connection and closes it. The DNS lookup does not count towards the timeout. */
export async function probeTcp(host: string, port: number, timeoutMs: number): Promise<Probe> {
  try {
    const addresses = (await lookup(host, { all: true })).slice(0, MAX_ADDRESSES);
    const probes = await Promise.all(addresses.map(({ address }) => dial(address, port, timeoutMs)));
    const withOutcome = (wanted: Probe['outcome']): Probe | undefined =>
      probes.find(({ outcome }) => outcome === wanted);
    return withOutcome('answered') ?? withOutcome('missed') ?? (probes[0] as Probe);
  } catch (error) {
    return explain(error, port);
  }
}

async function dial(address: string, port: number, timeoutMs: number): Promise<Probe> {
  const socket = connect(port, address);
  try {
    await once(socket, 'connect', { signal: AbortSignal.timeout(timeoutMs) });
    return { outcome: 'answered', detail: `port ${port} is open` };
  } catch (error) {
    return explain(error, port);
  } finally {
    socket.destroy();
  }
}

function explain(error: unknown, port: number): Probe {
  const { code = 'unknown error' } = error as NodeJS.ErrnoException;
  // Only a host that is up can refuse a connection.
  if (code === 'ECONNREFUSED' || code === 'ECONNRESET') {
    return { outcome: 'answered', detail: `port ${port} refuses connections` };
  }
  const miss = MISSES[code];
  if (miss) return { outcome: 'missed', detail: `${miss} (port ${port})` };
  return { outcome: 'inconclusive', detail: `the poll could not be made (${code})` };
}

import { lookup } from 'node:dns/promises';
import type * as NetSnmp from 'net-snmp';
import type { GetBulkCallback, Session, Varbind } from 'net-snmp';
import { z } from 'zod';
import { Refusal } from '../common/errors';
import { unlessAborted } from '../common/waiting';
import { defineSetting } from '../store/settings';
import type { SnmpAgent, SnmpLogin } from './logins';

export const snmpTimeout = defineSetting({
  name: 'SNMP.Timeout',
  description: 'Milliseconds that an SNMP request waits for its answer. It is sent twice before it fails.',
  schema: z.int().min(100).max(15_000),
  default: 2500,
});

/** The agent answered with an error status, such as tooBig. A smaller request may still work. */
export class RequestRefused extends Refusal {}

export interface SnmpRequests {
  get(oids: string[]): Promise<Varbind[]>;
  getBulk(after: string, count: number): Promise<Varbind[]>;
}

/** Lends `work` a session with the agent. Whatever goes wrong with a request is a Refusal. */
export async function withSession<Result>(
  agent: SnmpAgent,
  timeoutMs: number,
  signal: AbortSignal,
  work: (requests: SnmpRequests) => Promise<Result>,
): Promise<Result> {
  const session = await open(agent, timeoutMs, signal);
  // It reports each datagram that it cannot parse; the request then times out.
  session.on('error', () => {});

  function ask(send: (done: GetBulkCallback) => void): Promise<Varbind[]> {
    signal.throwIfAborted();
    const answer = new Promise<Varbind[]>((resolve, reject) =>
      send((error, varbinds = []) => (error ? reject(explain(agent, error)) : resolve(varbinds.flat()))),
    );
    return unlessAborted(answer, signal);
  }

  try {
    return await work({
      get: (oids) => ask((done) => session.get(oids, done)),
      getBulk: (after, count) => ask((done) => session.getBulk([after], 0, count, done)),
    });
  } finally {
    session.close();
  }
}

async function open(
  { name, address: host, login }: SnmpAgent,
  timeout: number,
  signal: AbortSignal,
): Promise<Session> {
  const snmp = await import('net-snmp');
  // Agents listen on IPv4 unless told otherwise, and UDP cannot try one address after another.
  const resolved = lookup(host, { verbatim: false }).catch((error: NodeJS.ErrnoException) => {
    throw new Refusal('unavailable', `The address of ${name} could not be resolved (${error.code})`);
  });
  const { address, family } = await unlessAborted(resolved, signal);
  const transport = family === 6 ? 'udp6' : 'udp4';
  const options = {
    port: login.port,
    transport,
    timeout,
    retries: 1,
    reportOidMismatchErrors: true,
  } as const;
  if (login.version === '2c') {
    return snmp.createSession(address, login.community, { ...options, version: snmp.Version2c });
  }

  const session = snmp.createV3Session(address, userOf(snmp, login), { ...options, context: login.context });
  if (login.authProtocol) requireSignedReplies(session);
  return session;
}

/** The library checks a signature only if the reply says that it has one. */
function requireSignedReplies(session: Session): void {
  const accept = session.onSimpleGetResponse;
  session.onSimpleGetResponse = (request, reply) =>
    reply.hasAuthentication()
      ? accept.call(session, request, reply)
      : request.responseCb({ name: 'RequestInvalidError', message: 'its reply is not authenticated' });
}

export function userOf(snmp: typeof NetSnmp, login: SnmpLogin): NetSnmp.User {
  const authenticated = login.privProtocol ? 'authPriv' : 'authNoPriv';
  return {
    name: login.username as string,
    level: snmp.SecurityLevel[login.authProtocol ? authenticated : 'noAuthNoPriv'],
    authProtocol: login.authProtocol && snmp.AuthProtocols[login.authProtocol],
    authKey: login.authPassword,
    privProtocol: login.privProtocol && snmp.PrivProtocols[login.privProtocol],
    privKey: login.privPassword,
  };
}

function explain({ name, login }: SnmpAgent, error: Error): Refusal {
  if (error.name === 'RequestTimedOutError') {
    const secret = login.version === '2c' ? 'community' : 'privacy password';
    return new Refusal(
      'unavailable',
      `${name} does not answer SNMP on port ${login.port}: it is down or filtered, or the ${secret} is wrong`,
    );
  }
  // The library's error for a reply with another community quotes both communities, so it must not be shown.
  const reason = error.message.startsWith('Community') ? 'its reply names another community' : error.message;
  const isAboutRequest = error.name === 'RequestFailedError' && !reason.startsWith('AuthorizationError');
  return new (isAboutRequest ? RequestRefused : Refusal)('unavailable', `SNMP on ${name} failed: ${reason}`);
}

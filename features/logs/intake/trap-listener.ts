import type { RemoteInfo, Socket } from 'node:dgram';
import { CREDENTIALS_TOPIC } from '../../../core/access/credentials';
import { messageOf } from '../../../core/common/errors';
import { logger } from '../../../core/common/log';
import type { SnmpLogin } from '../../../core/snmp/logins';
import { userOf } from '../../../core/snmp/session';
import type { Services } from '../../../engine/gate/operation';
import { acceptedLogins } from '../trap-credentials';
import { arrivalFrom } from './pipeline';
import { type Binding, type Close, listenUdp } from './sockets';
import { readTrap, type TrapPdu } from './traps';

const log = logger('logs');

/** RFC 3411's format 5, "octets", under the enterprise number that net-snmp uses. */
const ENGINE_PREFIX = Buffer.from('8000b98305', 'hex');

/** The parts of net-snmp's receiver that are used here. The library's types do not declare them. */
interface Receiver {
  onMsg(socket: Socket, bytes: Buffer, peer: RemoteInfo): void;
  getAuthorizer(): { addCommunity(community: string): void; addUser(user: object): void };
}

/** Nocturne owns the socket, so that a full queue drops an inform before it is acknowledged and the sender retries. */
const NO_SOCKETS = { createSocket: () => ({ on() {}, bind() {} }) };

export async function listenForTraps(binding: Binding, { db, bus, vault }: Services): Promise<Close> {
  const snmp = await import('net-snmp');
  const engineID = Buffer.concat([ENGINE_PREFIX, vault.derive('snmp engine').subarray(0, 12)]);

  function onTrap(error: Error | null, trap?: { pdu: TrapPdu; rinfo: RemoteInfo }): void {
    // The library's errors quote the community, so they are only counted.
    if (error || !trap) binding.onRefused();
    else
      binding.queue.add(
        { ...arrivalFrom(trap.rinfo.address), trap: readTrap(trap.pdu) },
        2 * trap.rinfo.size,
      );
  }

  function receiverFor(logins: SnmpLogin[]): Receiver {
    const created: Receiver = snmp.createReceiver({ engineID, dgramModule: NO_SOCKETS }, onTrap);
    for (const login of logins) {
      if (login.community) created.getAuthorizer().addCommunity(login.community);
      else created.getAuthorizer().addUser(userOf(snmp, login));
    }
    return created;
  }

  let receiver = receiverFor(await acceptedLogins(db, vault));
  const close = await listenUdp(binding, (bytes, peer, socket) => {
    try {
      receiver.onMsg(socket, bytes, peer);
    } catch {
      binding.onRefused();
    }
  });

  const closing = new AbortController();
  async function followCredentials(): Promise<void> {
    for await (const _ of bus.changes(CREDENTIALS_TOPIC, closing.signal)) {
      try {
        receiver = receiverFor(await acceptedLogins(db, vault));
      } catch (error) {
        log.warn({ reason: messageOf(error) }, 'cannot read the credentials for traps');
      }
    }
  }
  const following = followCredentials();
  return async () => {
    closing.abort();
    await Promise.all([following, close()]);
  };
}

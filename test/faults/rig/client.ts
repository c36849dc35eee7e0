import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import {
  ApiError,
  type Args,
  type CallOptions,
  Client,
  type InputOf,
  type OperationName,
  reasonOf,
} from '../../../client';
import { ADMIN_PASSWORD, clientFor } from '../../support/api';
import type { Journal } from '../journal';
import type { Moment, Moments } from '../moments';

const RETRY_MS = 400;

/** A careful client: it sends a request again, under the same key, until the API has answered it. */
export async function logIn(
  url: string,
  { journal, moments, signal }: { journal: Journal; moments: Moments; signal: AbortSignal },
) {
  const { token } = await clientFor(url).call('login', { username: 'admin', password: ADMIN_PASSWORD });

  const client = new Client(async (path, request) => {
    const headers = { ...request.headers, Authorization: `Bearer ${token}` };
    for (;;) {
      // The body is read here, because the connection can also break in the middle of it.
      const response = await fetch(url + path, { ...request, headers })
        .then(async (reply) => new Response((await reply.text()) || null, reply))
        .catch(() => undefined);
      if (response?.ok) return response;
      if (response && response.status < 500)
        throw new ApiError(response.status, `${path}: ${response.status} ${await reasonOf(response)}`);
      await sleep(RETRY_MS, undefined, { signal });
    }
  });

  /** Makes a call at which a fault can strike. */
  async function callAt<Name extends OperationName>(moment: Moment, name: Name, input: InputOf<Name>) {
    const args = [input, { headers: { 'Idempotency-Key': randomUUID() } }] as Args<Name, CallOptions>;
    const send = () => client.call(name, ...args);
    if (moments.pass(moment, name) !== 'duplicate') return send();

    // One copy races the original, and another comes when it is all over.
    const replies = [...(await Promise.all([send(), send()])), await send()];
    if (!replies.every((reply) => isDeepStrictEqual(reply, replies[0])))
      journal.mishaps.push(`Copies of one ${name} request got different replies`);
    return replies[0]!;
  }

  return Object.assign(client, { callAt });
}

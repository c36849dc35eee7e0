import type { ReplyOf } from '../../client';
import type { Alert } from '../../lab/exam/flows';
import type { Candidate } from '../../lab/exam/run';
import type { ApiClient } from '../client';
import { describeCause } from '../views/run';
import { addNodes, readNodes } from './estate';
import { startThrowaway, type Throwaway } from './throwaway';

/** The call that a briefing makes for this alert. */
function suspectsFor(
  client: ApiClient,
  { name, message, from, to }: Alert,
): Promise<ReplyOf<'find-suspects'>> {
  return client.call('find-suspects', { nodes: [from, to], symptom: `${name}: ${message}`, live: true });
}

function describeReply({ suspects, stale }: ReplyOf<'find-suspects'>): string {
  const lines = suspects.map((one, index) => `${index + 1}. ${describeCause(one)}: ${one.summary}`);
  return [...lines, ...(stale.length > 0 ? [`Not read in time: ${JSON.stringify(stale)}`] : [])].join('\n');
}

/** Nocturne's checks alone. One Nocturne serves all cases: deleting the nodes deletes their snapshots and changes. */
export function withoutModel(): Candidate {
  let started: Promise<Throwaway> | undefined;
  return {
    usesModel: false,
    async begin(network) {
      const { PATH, HOME, XDG_CACHE_HOME, NOCTURNE_LOG_LEVEL } = process.env;
      started ??= startThrowaway({ PATH, HOME, XDG_CACHE_HOME, NOCTURNE_LOG_LEVEL });
      const { client } = await started;
      let container: number | undefined;
      return {
        async learn() {
          container = await addNodes(client, network);
          await readNodes(client, network);
        },
        async diagnose(alerts) {
          const replies = [];
          for (const alert of alerts) replies.push(await suspectsFor(client, alert));
          const suspects = replies.map((reply) => reply.suspects);
          const transcript = replies.map(describeReply).join('\n\n');
          return { causes: null, suspects, modelCalls: 0, inputTokens: 0, outputTokens: 0, transcript };
        },
        async end() {
          if (container) await client.call('delete-object', { object: container, recursive: true });
        },
      };
    },
    close: async () => (await started?.catch(() => undefined))?.stop(),
  };
}

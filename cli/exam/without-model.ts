import type { Cause } from '../../engine/loop/causes';
import type { Alert } from '../../lab/exam/flows';
import type { Candidate } from '../../lab/exam/run';
import type { ApiClient } from '../client';
import { describeCause } from '../views/run';
import { addNodes, readNodes } from './estate';
import { startThrowaway, type Throwaway } from './throwaway';

/** The call that a briefing makes for this alert. */
async function suspectsFor(client: ApiClient, alert: Alert): Promise<(Cause & { summary: string })[]> {
  const symptom = `${alert.name}: ${alert.message}`;
  const { suspects } = await client.call('find-suspects', {
    nodes: [alert.from, alert.to],
    symptom,
    live: true,
  });
  return suspects.map(({ node, component, kind, summary }) => ({ node, component, kind, summary }));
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
          const suspects = [];
          for (const alert of alerts) suspects.push(await suspectsFor(client, alert));
          const transcript = suspects
            .map((list) =>
              list.map((one, index) => `${index + 1}. ${describeCause(one)}: ${one.summary}`).join('\n'),
            )
            .join('\n\n');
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

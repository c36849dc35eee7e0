import { randomBytes } from 'node:crypto';
import type { LabScript } from '../../lab/model';
import { eventually } from '../support/eventually';
import type { Nocturne } from '../support/nocturne';

/** An agent whose every run reaches `answer`. */
export async function addAgent(nocturne: Nocturne, answer: LabScript, fields = {}, client = nocturne.admin) {
  const { tag, requests } = nocturne.script(answer);
  const name = `agent-${randomBytes(3).toString('hex')}`;
  const { id } = await nocturne.ok(client.post('/v1/agents', { name, prompt: tag, ...fields }));
  const path = `/v1/agents/${id}`;

  async function run() {
    const started = await nocturne.ok(client.post(`${path}/run`, { prompt: 'Look into it.' }));
    return eventually(async () => {
      const task = await nocturne.ok(client.get(`/v1/tasks/${started.id}`));
      return ['completed', 'failed'].includes(task.state) && task;
    });
  }
  return { id: id as number, name, path, requests, run };
}

export async function historyOf(nocturne: Nocturne, query: string, client = nocturne.admin) {
  return (await nocturne.ok(client.get(`/v1/history?${query}`))).items;
}

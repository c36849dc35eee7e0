import { Registry } from '../../engine/gate/registry';
import { skill } from '../../engine/knowledge/skill';
import { startApi } from '../support/api';

async function medianMs(work: () => Promise<{ status: number }>) {
  const times: number[] = [];
  for (let round = 0; round < 5; round++) {
    const start = performance.now();
    expect((await work()).status).toBeLessThan(300);
    times.push(performance.now() - start);
  }
  return Math.round(times.sort((a, b) => a - b)[2]!);
}

const textOf = (length: number) =>
  Array.from({ length }, (_, n) => `Check interface port${n} for errors.\n`)
    .join('')
    .slice(0, length);

test('saving and searching, small and large', async () => {
  const api = await startApi({ services: { registry: new Registry([], [skill]) } });
  const viewer = await api.asUser({ rights: ['use-assistant'] });
  const figures: Record<string, number> = {};
  for (const length of [4000, 200_000]) {
    const document = { title: 'Ports', text: textOf(length) };
    figures[`save ${length} characters`] = await medianMs(() => api.admin.post('/v1/documents', document));
  }
  for (const count of [100, 10_000]) {
    await api.db.run`
      with added as (insert into documents (version) select 1 from generate_series((select count(*) + 1 from documents), ${count}) returning id),
      versions as (
        insert into document_versions
        select id, 1, title, text, length, format, origin, author_id, run_id, sight, named, shared
        from added, document_versions where document_id = 1)
      insert into document_passages
      select id, start, text, words, vector || to_tsvector('runbooks', 'site' || id) from added, document_passages where document_id = 1`;
    await api.db.run`analyze`;
    for (const query of ['site50', 'interface errors site50'])
      figures[`search ${count} for ${query}`] = await medianMs(() =>
        viewer.get(`/v1/documents/search?query=${query}`),
      );
    figures[`list ${count}`] = await medianMs(() => viewer.get('/v1/documents'));
  }
  await api.close();
  process.stdout.write(`${JSON.stringify(figures, null, 2)}\n`);
}, 300_000);

import { raiseAlarms } from '../../core/estate/alarms';
import type { Severity } from '../../core/estate/severity';
import { wake } from '../../core/store/outbox';
import type { LabRequest, LabScript } from '../../lab/model';
import { eventually } from '../support/eventually';
import type { Nocturne } from '../support/nocturne';

export const promptOf = (request: LabRequest) => request.messages[0]!.text;
export const iterationOf = (request: LabRequest) =>
  Number(/This is iteration (\d+)/.exec(promptOf(request))![1]);

/** The nth script serves the nth iteration, and the last one all that follow. */
export const iterations =
  (...scripts: (LabScript | Awaited<ReturnType<LabScript>>)[]): LabScript =>
  (request) => {
    const script = scripts[iterationOf(request) - 1] ?? scripts.at(-1)!;
    return typeof script === 'function' ? script(request) : script;
  };

export async function addOperator(
  nocturne: Nocturne,
  answer: LabScript,
  fields = {},
  client = nocturne.admin,
) {
  const { admin, db, ok } = nocturne;
  const { tag, requests } = nocturne.script(answer);
  const { id } = await ok(
    client.post('/v1/operators', { name: 'watch', enabled: true, personaPrompt: tag, ...fields }),
  );
  const path = `/v1/operators/${id}`;
  const get = () => ok(admin.get(path));
  const executions = async () => (await ok(admin.get(`${path}/executions`))).items.reverse();

  /** Its execution log, oldest first, once that is this long. */
  const logged = (count: number) =>
    eventually(async () => {
      const log = await executions();
      if (log.length < count) throw new Error(`Only ${JSON.stringify(log)}\n${nocturne.log().slice(-2000)}`);
      return log;
    });

  const age = (seconds: number) => db.run`
    update operators set asleep_since = asleep_since - make_interval(secs => ${seconds}),
      last_ended_at = last_ended_at - make_interval(secs => ${seconds}),
      last_full_look_at = last_full_look_at - make_interval(secs => ${seconds})
    where id = ${id}`;

  /** As if this much time had passed and its timer had fired. */
  async function pass(seconds: number) {
    await age(seconds);
    await wake(db, 'operator', id);
  }

  return {
    id: id as number,
    path,
    requests,
    get,
    executions,
    logged,
    age,
    pass,
    edit: (changes: object) => ok(admin.patch(path, changes)),
    prompt: () => promptOf(requests.at(-1)!),
    /** Lets it wake once more, and returns what that logged. */
    async next(seconds = 3600) {
      const { length } = await executions();
      await pass(seconds);
      return (await logged(length + 1))[length];
    },
    async sleepSeconds() {
      const { lastExecutionTime, nextExecutionTime } = await get();
      return (Date.parse(nextExecutionTime) - Date.parse(lastExecutionTime)) / 1000;
    },
  };
}

export async function raise(
  nocturne: Nocturne,
  objectId: number,
  message: string,
  severity: Severity = 'major',
) {
  const [alarm] = await raiseAlarms(nocturne.db, [
    { key: message, source: 'test', objectId, severity, message },
  ]);
  return alarm!;
}

export const messagesAbout = ({ db }: Nocturne, link: string) =>
  db.all<{ type: string; title: string; recipientIds: number[]; recipientRight: string | null }>`
    select type, title, recipient_ids, recipient_right from messages where link = ${link} order by id`;

/** Operators share one estate, so each test's are removed before the next one disturbs it. */
export function removeOperatorsAfterEach(nocturne: Nocturne) {
  afterEach(async () => {
    for (const { id } of (await nocturne.admin.get('/v1/operators')).body.items)
      await nocturne.admin.delete(`/v1/operators/${id}`);
  });
}

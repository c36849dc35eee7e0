import { RIGHTS } from '../../core/access/actor';
import { startSession } from '../../core/access/tokens';
import { evaluateCall } from '../../engine/gate/evaluate-call';
import { perform } from '../../engine/gate/perform';
import { serveDns } from '../knowledge/servers';
import { assistantAt } from '../mcp/support';
import { connect } from '../terminals/client';
import { ROWS, type Shot, takeAim, thenRollBack } from './aiming';
import { aimsOf, filtersOf, type Input, inputFor, type Way } from './inputs';
import { everyRow, HIDDEN, LEAK, OWN, type Planted, plant, trespasses } from './planted';
import { allRightsBut, type Client, ok, useInstallation } from './support';
import { definitions, functions, isForUsers, plainRoutes, type Route, request, router, routes } from './ways';

const site = useInstallation();

let planted: Planted;
let shots: Map<string, Shot[]>;
let rowsBefore: Set<string>;
let commandsBefore: string[];
let dns: Awaited<ReturnType<typeof serveDns>>;

beforeAll(async () => {
  // The walk includes DNS lookups, which must stay on this machine.
  dns = await serveDns([]);
  await ok(site.admin.put('/v1/settings/Lookups.DnsServers', { value: [dns.address] }));
  planted = await plant(site);
  shots = await takeAim(site, planted);
  rowsBefore = await everyRow(site);
  commandsBefore = [...planted.hidden.server.commands];
}, 240_000);

afterAll(() => dns.close());

afterEach(async () => {
  const rows = await everyRow(site);
  const changes = trespasses(rowsBefore, rows);
  rowsBefore = rows;
  expect(changes).toEqual([]);
  expect(planted.hidden.server.commands).toEqual(commandsBefore);
});

describe('the walk', () => {
  test('knows every route that is served, and few are open to anyone', async () => {
    const served = router.stack.flatMap(({ route }) =>
      route.methods._all ? [] : Object.keys(route.methods).map((method) => `${method} ${route.path}`),
    );
    const walked = routes.map(({ route }) => `${route.method.toLowerCase()} ${route.path}`);
    expect(served.sort()).toEqual(walked.sort());

    const { paths } = await ok(site.anonymous.get('/openapi.json'));
    const documented = Object.values<any>(paths).flatMap((methods) => Object.values<any>(methods));
    const guarded = routes.filter(({ right }) => right !== 'anyone').map(({ name }) => name);
    expect(
      documented
        .map(({ operationId }) => operationId)
        .filter((name) => !guarded.includes(name))
        .sort(),
    ).toEqual([
      'begin-sso',
      'check-health',
      'check-readiness',
      'finish-sso',
      'get-openapi',
      'get-prometheus-metrics',
      'get-sso-offer',
      'login',
    ]);
  });

  test('has, for every id field, an input that reaches a planted row for its owner', () => {
    const missed = [...shots].flatMap(([name, fields]) =>
      fields.flatMap(({ aim, obstacles }) =>
        obstacles.map((obstacle) => `${name} ${aim.field}: ${obstacle}`),
      ),
    );
    expect(missed).toEqual([]);
  });

  test('would notice a leak in any list', async () => {
    const kinds =
      `objects alarms events incidents metrics assets asset-changes maintenance documents memories changes
      agents saved-prompts schedules holds terminals operators observations tasks runs approvals ledger questions
      chats messages audit logs/search playbooks handover what-changed?refresh=false incidents/${HIDDEN}/timeline`.split(
        /\s+/,
      );
    const blank: string[] = [];
    for (const kind of kinds) {
      if (!LEAK.test(JSON.stringify(await ok(planted.owner.get(`/v1/${kind}`))))) blank.push(kind);
    }
    expect(blank).toEqual([]);
  });
});

/** The routes that answer with another status than `wanted`. */
async function exceptions(client: Client, among: Route[], wanted: number) {
  const replies = await Promise.all(
    among.map((route) => request(site.url, client, route, inputFor(route, HIDDEN))),
  );
  return replies.flatMap(({ status, text }, index) =>
    status === wanted && !LEAK.test(text) ? [] : `${among[index]!.name}: ${status} ${text}`,
  );
}

/** What the gate says to a call in this user's name. */
async function screened(userId: number, way: Way) {
  const call = { kind: 'task', userId, name: way.name, arguments: inputFor(way, HIDDEN) };
  const screening = await evaluateCall(site.gate, call as any);
  return screening.verdict === 'settle' ? screening.outcome.text : `${way.name}: ${screening.verdict}`;
}

describe('a stranger', () => {
  test('is refused by every route, stream and socket, and learns nothing from the open ones', async () => {
    const guarded = routes.filter(({ right }) => right !== 'anyone');
    expect(await exceptions(site.anonymous, guarded, 401)).toEqual([]);
    await expect(connect(site.url, undefined, HIDDEN)).rejects.toThrow('401');
    for (const path of ['/metrics', '/openapi.json', '/readyz', '/v1/sso', '/temporal/']) {
      expect(JSON.stringify((await site.anonymous.get(path)).body)).not.toMatch(LEAK);
    }
  });

  test('so is an admin who has been disabled, also by every function', async () => {
    const former = await site.asUser({ rights: ['administer'] });
    const token = await site.tokenOf(former);
    await ok(site.admin.patch(`/v1/users/${former.id}`, { enabled: false }));
    const guarded = routes.filter(({ right }) => right !== 'anyone');
    expect(await exceptions(token, guarded, 401)).toEqual([]);
    for (const way of functions) expect(await screened(former.id, way)).toMatch(/is disabled$/);
  });

  test("and a token for alerts, even an admin's, reaches only the intake", async () => {
    const others = routes.filter(({ right }) => right !== 'anyone' && right !== 'send-alerts');
    expect(await exceptions(await site.tokenOf(site.admin, ['send-alerts']), others, 403)).toEqual([]);
  });
});

test.each(RIGHTS)('a user with all but "%s" is refused by whatever needs it', async (right) => {
  const user = await site.asUser({ rights: allRightsBut(right), grants: { control: [1], modify: [1] } });
  const needing = <One extends { right: string }>(all: One[]) => all.filter((one) => one.right === right);
  expect(await exceptions(user, needing(routes), 403)).toEqual([]);
  for (const way of needing(functions))
    expect(await screened(user.id, way)).toContain(`lacks the right "${right}"`);

  if (right === 'use-terminal') await expect(connect(site.url, user.token, HIDDEN)).rejects.toThrow('403');
  if (right === 'use-assistant' || needing(functions).length === 0) return;
  const assistant = await assistantAt(`${site.url}/mcp`, user.token);
  const offered = await assistant.names();
  expect(needing(functions).filter(({ name }) => offered.includes(name))).toEqual([]);
  await expect(assistant.call(needing(functions)[0]!.name)).rejects.toThrow('There is no tool');
});

interface Reply {
  refused: boolean;
  broke?: boolean;
  text: string;
}

/** Sends inputs as the outsider, and collects whatever should not have come back. */
function prober<One extends Way>(send: (way: One, input: Input) => Promise<Reply>) {
  const faults: string[] = [];
  async function probe(way: One, input: Input, mustRefuse = false) {
    const { refused, broke, text } = await send(way, input);
    const fault = LEAK.exec(text)?.[0] ?? ((broke || (mustRefuse && !refused)) && text.slice(0, 200));
    if (fault !== false && fault !== undefined) faults.push(`${way.name} ${JSON.stringify(input)}: ${fault}`);
  }
  /** Each hidden row in each field, beside rows of the outsider's own. An optional id may just match nothing. */
  async function aimAtHidden(way: One, most = ROWS.length) {
    const aimed = shots.get(way.name)!;
    for (const { aim, ids } of aimed) {
      // Detaching what is not attached succeeds, whatever the document.
      const mustRefuse = aim.required && `${way.name} ${aim.field}` !== 'detach-document documentId';
      for (const id of ids.slice(0, most))
        await probe(way, { ...inputFor(way, OWN), ...aim.at(id) }, mustRefuse);
    }
    if (aimed.filter(({ aim }) => aim.required).length > 1) await probe(way, inputFor(way, HIDDEN), true);
  }
  return { faults, probe, aimAtHidden };
}

describe('a user with every right but `administer`, who neither owns the rows nor sees the node,', () => {
  const overHttp = () =>
    prober<Route>(async (route, input) => {
      const { token } = route.name === 'logout' ? await startSession(site.db, OWN) : planted.outsider;
      const { status, text } = await request(site.url, site.withToken(token), route, input);
      return { refused: status === 403 || status === 404, broke: status === 500, text: `${status} ${text}` };
    });

  test('is refused by every route and stream that is aimed at them', async () => {
    const { faults, aimAtHidden } = overHttp();
    for (const route of plainRoutes) await aimAtHidden(route);
    expect(faults).toEqual([]);
  });

  test('finds no trace of them in any list, search or record of their own', async () => {
    const { faults, probe } = overHttp();
    for (const route of plainRoutes.filter(({ route }) => route.method === 'GET')) {
      const ids = aimsOf(route.schema).flatMap((aim) => ROWS.map((row) => aim.at(OWN + row)));
      const variants = [{}, ...ids, ...filtersOf(route.schema)];
      await Promise.all(variants.map((variant) => probe(route, { ...inputFor(route, OWN), ...variant })));
    }
    expect(faults).toEqual([]);
    expect(JSON.stringify(await ok(planted.outsider.get('/v1/alarms')))).toContain('nginx is slow');
  });

  test('learns nothing of the far end of their link from suspects or from a path', async () => {
    for (const what of ['suspects', 'path']) {
      const ask = async (client: Client) =>
        JSON.stringify(
          await ok(client.post(`/v1/diagnosis/${what}`, { from: OWN, to: '127.0.0.2', live: false })),
        );
      expect(await ask(planted.owner)).toMatch(LEAK);
      expect(await ask(planted.outsider)).not.toMatch(LEAK);
    }
  });

  test('gets no terminal on the node', async () => {
    const { logins } = planted.hidden.server;
    const loginsBefore = logins.length;
    const terminal = await connect(site.url, planted.outsider.token, HIDDEN);
    expect(await terminal.closed()).toMatch(/was not found/);
    expect(JSON.stringify(terminal.messages)).not.toMatch(LEAK);
    expect(logins).toHaveLength(loginsBefore);
  });

  test('is refused by every function, even with an admin approving whatever is asked', async () => {
    const run = await site.startTask(planted.outsider);
    const { faults, probe, aimAtHidden } = prober(async ({ name }, input) => {
      let call = await run.call(name, input);
      if (call.approvalId) {
        const approval = await ok(planted.outsider.get(`/v1/approvals/${call.approvalId}`));
        expect(JSON.stringify(approval)).not.toMatch(LEAK);
        await ok(site.admin.post(`/v1/approvals/${call.approvalId}/approve`));
        call = await run.proceed();
      }
      return { refused: call.status === 'error', text: `${call.status} ${call.result}` };
    });
    for (const way of functions.filter(isForUsers)) {
      await aimAtHidden(way, way.route ? 1 : ROWS.length);
      // No process holds the planted terminal, so a call on it would only time out.
      if (way.schema.properties?.terminal) continue;
      if (!way.route || way.effect === 'read') await probe(way, inputFor(way, OWN));
    }
    expect(faults).toEqual([]);
  });

  test('is refused by every MCP tool', async () => {
    const assistant = await assistantAt(`${site.url}/mcp`, planted.outsider.token);
    const { faults, probe, aimAtHidden } = prober(async ({ name }, input) => {
      const { text, isError } = await assistant.call(name, input);
      return { refused: isError === true, text };
    });
    for (const { name, inputSchema: schema } of (await assistant.client.listTools()).tools) {
      const aims = aimsOf(schema);
      const isFunction = functions.some((way) => way.name === name && !way.bookkeeping);
      if (isFunction && aims.some(({ required }) => required)) {
        await aimAtHidden({ name, schema }, 1);
        continue;
      }
      const input = inputFor({ name, schema }, HIDDEN);
      const aimed = aims.some(({ required }) => required);
      if (aimed) expect((await planted.ownersAssistant.call(name, input)).text).toMatch(LEAK);
      await probe({ name, schema }, input, aimed);
    }
    expect(faults).toEqual([]);
  });

  test('touches none of them by changing and deleting all that is their own', async () => {
    const { faults, probe } = overHttp();
    const writes = plainRoutes.filter(({ route }) => route.method !== 'GET');
    const turn = ({ name, route }: Route) =>
      Number(route.method === 'DELETE') + Number(name === 'delete-object');
    for (const route of writes.toSorted((a, b) => turn(a) - turn(b)))
      await probe(route, inputFor(route, OWN));
    expect(faults).toEqual([]);
  });
});

test('whatever a person does to an object is in the audit under that object', async () => {
  const unlisted: string[] = [];
  for (const route of routes.filter(({ route }) => route.method !== 'GET')) {
    if (!/^\/v1\/objects\/:|:node\b/.test(route.route.path)) continue;
    const definition = definitions.find(({ name }) => name === route.name)!;
    if (definition.remote) continue;
    const input = inputFor(route, HIDDEN);
    const listed = await thenRollBack(site.db, async (db) => {
      await perform({ ...site.gate, db, actor: site.admin.actor }, definition, input);
      return db.column`select ${input.object ?? HIDDEN} = any(object_ids) from audit order by id desc limit 1`;
    }).catch((error) => [error.message]);
    if (listed[0] !== true) unlisted.push(`${route.name}: ${listed}`);
  }
  expect(unlisted).toEqual([]);
});

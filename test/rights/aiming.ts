import { authenticateToken } from '../../core/access/tokens';
import { Refusal } from '../../core/common/errors';
import type { Db } from '../../core/store/db';
import { assess, authorise } from '../../engine/gate/checks';
import { perform } from '../../engine/gate/perform';
import { type Aim, aimsOf, type Input, inputFor, type Way } from './inputs';
import { HIDDEN, OWN, type Planted } from './planted';
import type { Installation, User } from './support';
import { definitions, functions, isForUsers, plainRoutes, type Route, request } from './ways';

/** How many rows of one kind are aimed at: there are four kinds of run. */
export const ROWS = [0, 1, 2, 3];

export function thenRollBack<Result>(db: Db, work: (tx: Db) => Promise<Result>): Promise<Result> {
  return db.transaction(async (tx) => {
    await tx.run`savepoint trial`;
    return work(tx).finally(() => tx.run`rollback to savepoint trial`);
  });
}

/** Tells why an input does not reach its row for this user, if it does not. Nothing is kept, and no node is asked. */
async function trialsAs(site: Installation, user: User, runId: number) {
  const actor = (await authenticateToken(site.db, user.token))!;

  async function callWith(db: Db, definition: (typeof definitions)[number], input: Input) {
    const context = { ...site.gate, db, actor };
    if (!('effect' in definition)) return perform(context, definition, input);
    const parsed = authorise(actor, definition, input);
    const assessment = await assess(context, definition, parsed);
    const call = { id: HIDDEN + 1, runId };
    if (!definition.remote) await definition.handler({ ...context, assessment, call } as any, parsed);
  }

  return async (way: Way, input: Input): Promise<string | undefined> => {
    const definition = definitions.find(({ name }) => name === way.name);
    if (!definition) {
      const { status, text } = await request(site.url, user, way as Route, input);
      return status < 400 ? undefined : text;
    }
    try {
      await thenRollBack(site.db, (db) => callWith(db, definition, input));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      // The row was found, and its state stood in the way.
      if (error.kind !== 'conflict') return error.message;
    }
  };
}

/** An id field, with the hidden ids that get an entitled user through, or else what stopped them. */
export interface Shot {
  aim: Aim;
  ids: number[];
  obstacles: string[];
}

/**
 * Proves the inputs of the walk, so that a refusal of the outsider can only be about rights. The owner tries each
 * hidden row in each field, beside rows of either set. An admin tries the fields that are only for admins.
 */
export async function takeAim(
  site: Installation,
  { owner, ownersRunId }: Planted,
): Promise<Map<string, Shot[]>> {
  const entitled = [await trialsAs(site, owner, ownersRunId), await trialsAs(site, site.admin, ownersRunId)];

  async function shotFor(way: Way, aim: Aim): Promise<Shot> {
    const obstacles = new Set<string>();
    for (const obstacleTo of entitled) {
      for (const beside of [HIDDEN, OWN]) {
        const inputs = ROWS.map((row) => ({ ...inputFor(way, beside), ...aim.at(HIDDEN + row) }));
        const met = await Promise.all(inputs.map((input) => obstacleTo(way, input)));
        const ids = ROWS.filter((row) => !met[row]).map((row) => HIDDEN + row);
        if (ids.length > 0) return { aim, ids, obstacles: [] };
        for (const obstacle of met) obstacles.add(obstacle!);
      }
    }
    return { aim, ids: [], obstacles: [...obstacles] };
  }

  const shots = new Map<string, Shot[]>();
  for (const way of [...plainRoutes, ...functions.filter(isForUsers)]) {
    if (!shots.has(way.name))
      shots.set(way.name, await Promise.all(aimsOf(way.schema).map((aim) => shotFor(way, aim))));
  }
  return shots;
}

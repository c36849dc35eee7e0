import type { Db } from './db';

/** Does `work` unless any process has done it under this name within the last `seconds`. */
export function onceEvery(
  db: Db,
  name: string,
  seconds: number,
  work: (tx: Db) => Promise<unknown>,
): Promise<void> {
  return db.transaction(async (tx) => {
    const due = await tx.run`
      insert into installation (name, value) values (${name}, now())
      on conflict (name) do update set value = excluded.value
      where installation.value::timestamptz <= now() - make_interval(secs => ${seconds})`;
    if (due) await work(tx);
  });
}

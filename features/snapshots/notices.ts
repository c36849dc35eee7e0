import type { Db } from '../../core/store/db';

const CURSOR = 'snapshots-log-line';
const LINES_AT_ONCE = 1_000_000;

/** The codes of IOS, NX-OS, EOS, Junos and VRP for "the configuration was changed". */
const CODES =
  '^(SYS-5-CONFIG_[IE]|VSHD-5-VSHD_SYSLOG_CONFIG_I|SYS-5-CONFIG_SESSION_COMMIT_SUCCESS|UI_COMMIT|CFM/4/CFM_LOG|CONFIGURATION/./CFG_?CHANGE|.*/CFGCHANGE)$';
/** RouterOS and FRR have no codes. */
const ROUTEROS = ' (changed|added|removed|moved) by ';
const FRR = 'Configuration Read in Took|vty\\[.*# configure';

/** Notes the new log lines in which a node says that its configuration was changed, and returns those nodes. */
export async function findNotices(tx: Db): Promise<number[]> {
  const { after, last } = await tx.one<{ after: number | null; last: number }>`
    select (select value::bigint from installation where name = ${CURSOR}) as after,
      coalesce((select max(id) from log_lines), 0) as last`;
  if (after === last) return [];
  await tx.run`
    insert into installation (name, value) values (${CURSOR}, ${String(last)})
    on conflict (name) do update set value = excluded.value`;
  // A node that repeats such a line gets one row for each pass.
  return tx.column<number>`
    insert into configuration_notices (node_id, time, message)
    select distinct on (object_id) object_id, time, left(message, 300)
    from (
      select id, time, object_id, code, message from log_lines
      where id > ${after ?? last} and id <= ${last} order by id desc limit ${LINES_AT_ONCE}) lines
    join objects on objects.id = object_id and class = 'node'
    where case
      when code is not null then code ~ ${CODES}
      when platform = 'routeros' then message ~ ${ROUTEROS}
      when platform = 'frr' then message ~ ${FRR} end
    order by object_id, lines.id desc
    returning node_id`;
}

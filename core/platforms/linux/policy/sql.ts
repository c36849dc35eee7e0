import { listed } from '../../../devices/policy/shell/options';

/** Any other function might write, as `pg_terminate_backend` and `nextval` do. */
const CALLABLE = `count sum min max avg round abs coalesce nullif greatest least length left right substring substr lower
  upper concat cast extract now age date date_trunc date_part to_char version database current_database user
  current_setting string_agg array_agg pg_size_pretty pg_database_size pg_relation_size pg_total_relation_size
  pg_table_size pg_indexes_size pg_is_in_recovery pg_current_wal_lsn pg_last_wal_receive_lsn pg_last_wal_replay_lsn
  pg_last_xact_replay_timestamp pg_wal_lsn_diff pg_blocking_pids pg_postmaster_start_time
  select from where and or not in as on by using join exists any over filter when then else`;
const CHANGING = /\b(into|insert|update|delete|merge|share|analy[sz]e|procedure|pg_authid|pg_shadow)\b|:=/;

function isQuery(statement: string): boolean {
  if (!/^(show|select|with|explain|describe|desc)\b/.test(statement) || CHANGING.test(statement))
    return false;
  const tokens = statement.match(/[\w.$]+|\S/g) ?? [];
  return tokens.every((token, index) => {
    const name = tokens[index - 1] ?? '';
    return token !== '(' || /^[(,=<>+*/|-]$/.test(name) || listed(CALLABLE, name);
  });
}

/** Whether SQL for PostgreSQL or MySQL holds only plain queries. Escapes and comments differ between them, so none pass. */
export function onlyQueries(sql: string): boolean {
  if (/^\\(l|d[a-zA-Z]{0,3}|conninfo)\+?( [\w.*]+)?$/.test(sql.trim())) return true;
  const plain = sql.replaceAll('\\G', ';');
  if (/[\\`#$]|--|\/\*/.test(plain)) return false;
  const statements = plain
    .replace(/'[^']*'|"[^"]*"/g, "''")
    .toLowerCase()
    .split(';');
  return statements.every((statement) => statement.trim() === '' || isQuery(statement.trim()));
}

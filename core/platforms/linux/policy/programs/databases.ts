import { isLiteral } from '../../../../devices/policy/shell/call';
import { optionValues } from '../../../../devices/policy/shell/options';
import type { Program, Programs } from '../../../../devices/policy/shell/program';
import { write } from '../../../../devices/policy/verdict';
import { onlyQueries } from '../sql';

/** A client that reads when every statement given to it is a plain query. */
function sqlClient(statementOptions: string, flags: string, values: string): Program {
  return {
    remote: true,
    strict: true,
    flags,
    values: `${values} ${statementOptions}`,
    needs: `${statementOptions} -l --list`,
    needsAnywhere: true,
    operands: /^[\w.-]+$/,
    check: (_, parsed) =>
      optionValues(parsed, statementOptions).every((sql) => isLiteral(sql) && onlyQueries(sql.text))
        ? undefined
        : write('The SQL is not a plain query, so it may change data.'),
  };
}

const MONGO_STATUS =
  /^(rs\.(status|conf|print\w+Info)|db\.(serverStatus|stats|currentOp|version|hello))\(\)(\.\w+)*;?$/;

const REDIS_READS = `ping|info|dbsize|role|time|lastsave|get|mget|ttl|pttl|type|exists|strlen|llen|scard|zcard|hlen|xlen,
  hget|hgetall|lrange|smembers|scan, client list|info, config get, slowlog get|len, memory stats|usage|doctor,
  latency latest|history|doctor, cluster info|nodes|slots|shards, sentinel masters|master|replicas|slaves|sentinels`;
const REDIS: Program = {
  remote: true,
  strict: true,
  flags: '-c --raw --tls --no-auth-warning',
  values: '-h -p -n -a -s --user --pattern',
};

export const databases: Programs = {
  psql: sqlClient(
    '-c --command',
    '-A -t -x -X -q -w --csv --no-align --tuples-only --expanded',
    '-U -d -h -p -F --username --dbname --host --port',
  ),
  'mysql mariadb': sqlClient(
    '-e --execute',
    '-N -B -s -t -E -v -p --batch --silent --table --vertical --skip-column-names --password',
    '-u -h -P -D -S --user --host --port --database --socket',
  ),
  'mysqladmin mariadb-admin': {
    remote: true,
    strict: true,
    flags: '-p -v --password',
    values: '-u -h -P -S --user --host --port --socket',
    operands: /^(status|ping|version|processlist|variables|extended-status)$/,
  },
  pg_isready: { remote: true },
  'pg_lsclusters pg_controldata pg_config': {},
  pg_ctl: { verbs: 'status $', values: '-D', strict: true },
  pg_ctlcluster: { verbs: '* * status $', strict: true },
  patronictl: { verbs: 'list|topology|history|show-config', values: '-c' },
  pgbackrest: { verbs: 'info|version', values: '--stanza --output', strict: true },
  'redis-cli valkey-cli': [
    { ...REDIS, verbs: `${REDIS_READS}, ${REDIS_READS.toUpperCase()}, CONFIG get` },
    { ...REDIS, verbs: 'keys|KEYS', heavy: 'always' },
    { ...REDIS, needs: '--scan --bigkeys --memkeys', maxOperands: 0, heavy: 'always' },
  ],
  etcdctl: {
    remote: true,
    values: '-w --write-out --endpoints --cacert --cert',
    verbs: 'version, endpoint health|status, member|alarm list',
  },
  nodetool: {
    verbs: 'status|info|ring|tpstats|netstats|compactionstats|tablestats|describecluster|version',
    strict: true,
  },
  rabbitmqctl: { verbs: 'status|cluster_status|list_*|report|ping', values: '-p -n', flags: '-q' },
  'rabbitmq-diagnostics': {
    verbs: 'status|cluster_status|check_*|ping|alarms|memory_breakdown',
    flags: '-q',
  },
  consul: { verbs: 'members|info|version, catalog services|nodes, operator raft list-peers' },
  vault: { verbs: 'status|version' },
  'mongosh mongo': {
    remote: true,
    strict: true,
    needs: '--eval',
    flags: '--quiet',
    values: '--eval --host --port',
    maxOperands: 0,
    check: (_, parsed) =>
      optionValues(parsed, '--eval').every(({ text }) => MONGO_STATUS.test(text))
        ? undefined
        : write('The script is not a plain status call, so it may change data.'),
  },
};

import { isIP } from 'node:net';
import {
  ANY_HOST,
  type Contact,
  hostIn,
  looksLikeDomain,
  looksLikeHost,
  probe,
  request,
  requestsToUrls,
} from '../contacts';
import { type Arg, type Call, texts } from './call';
import { has, isOption, listed, type Parsed, parseOptions, valuesOf } from './options';
import { byName, type Program } from './program';
import { READERS } from './programs';
import { text as textTools } from './programs/text';

type Finder = (call: Call, parsed: Parsed) => Contact[];

/** These only print or search for their arguments. */
const TEXT_TOOLS = byName<unknown>(textTools, { 'journalctl find logger export psql mysql mariadb': {} });
const RECORD_TYPE = /^(a|aaaa|any|axfr|caa|cname|dnskey|ds|mx|naptr|ns|ptr|soa|srv|tlsa|txt|in|ch|chaos)$/i;

const CURL_WRITING =
  '-d -F -T -K -b -c -e --data --data-raw --data-binary --data-urlencode --json --form --config';

const waysOf = (name: string): Program[] => [READERS.get(name) ?? []].flat();
/** The value in `--name=value`, `+name=value` or `-xvalue`, or else the word itself. */
const valueIn = (word: string): string => word.replace(/^[+-][\w-]*=|^-[a-z]/i, '');
const unknownIn = (args: Arg[]): string[] => (args.some(({ kind }) => kind === 'unknown') ? [ANY_HOST] : []);

/** Any word may be a host, as options such as `traceroute -g` are looked up too. */
function hostsAmong(args: Arg[]): string[] {
  return [...texts(args).map(valueIn).filter(looksLikeHost), ...unknownIn(args)];
}

/** Splits the arguments as the program's table says, with further options that take a value. */
function parse({ name, args }: Call, moreValues = ''): Parsed {
  const ways = waysOf(name);
  const values = [...ways.map((way) => way.values), moreValues].join(' ');
  return parseOptions(args, { wholeWords: ways[0]?.wholeWords, values });
}

const probes: Finder = ({ args }) => hostsAmong(args).map(probe);

/** The requests to the values of some options. A value that begins with a slash is a local socket. */
function hostOptions(list: string): Finder {
  return (call) =>
    texts(valuesOf(parse(call, list), list))
      .flatMap((value) => value.split(','))
      .filter((host) => !/^(\/|unix:)/.test(host))
      .map(request);
}

const curl: Finder = (call) => {
  const parsed = parse(call, CURL_WRITING);
  const overrides = texts(valuesOf(parsed, '--resolve')).map((entry) => entry.split(/:(\d+):/));
  const proxies = texts(valuesOf(parsed, '-x --proxy')).filter(Boolean);
  const mayLeave = proxies.length > 0 || has(parsed, '-L --location');
  const isOverridden = (url: string): boolean => {
    const port =
      /^(?:\w+:\/\/)?[^/?#]*:(\d+)(?:[/?#]|$)/.exec(url)?.[1] ?? (/^https:/i.test(url) ? '443' : '80');
    const spelled = url.replace(/^\w+:\/\//, '').split(/[:/?#]/, 1)[0];
    return (
      !mayLeave && overrides.some(([name, on]) => name === hostIn(url) && name === spelled && on === port)
    );
  };
  const urls = texts([...parsed.operands, ...valuesOf(parsed, '--url')]).filter((url) => !isOverridden(url));
  const addresses = overrides.flatMap(([, , list = ANY_HOST]) => list.split(','));
  const elsewhere = has(parsed, '-K --config --connect-to') ? [ANY_HOST] : [];
  return [
    ...[...urls, ...proxies, ...addresses, ...elsewhere].map(request),
    ...hostsAmong(valuesOf(parsed, '--interface')).map(probe),
  ];
};

/** A name server is sent each name, so the gate must know which server is asked. */
function lookups(names: string[], servers: string[], carriesText = false): Contact[] {
  const asked = names.filter((name) => !RECORD_TYPE.test(name) && name !== '.').map(probe);
  if (servers.length === 0) return asked;
  return [
    ...servers.map(carriesText ? request : probe),
    ...servers.flatMap((server) => asked.map((contact) => ({ ...contact, resolver: hostIn(server) }))),
  ];
}

const dig: Finder = ({ args }, parsed) => {
  const words = texts([...parsed.operands, ...valuesOf(parsed, '-q -x')]);
  const settings = words.filter((word) => /^\+(?!(time|timeout|tries|retry|bufsize|ndots)=).*=/.test(word));
  const names = words.filter((word) => !/^[@+]/.test(word));
  // A search domain, or the reverse zone of something that is no address, is added to the name.
  const isExtended =
    settings.some((word) => word.startsWith('+do')) || valuesOf(parsed, '-x').some(({ text }) => !isIP(text));
  const servers = words.filter((word) => word.startsWith('@')).map((word) => word.slice(1));
  return lookups(
    [...names, ...(isExtended ? [ANY_HOST] : unknownIn(args))],
    servers,
    settings.length > 0 || has(parsed, '-y'),
  );
};

const host: Finder = ({ name, args }) => {
  const syntax = name === 'host' ? { values: '-t -c -W -R -N -p -m' } : { wholeWords: true };
  const [asked, ...servers] = texts(parseOptions(args, syntax).operands);
  return lookups(
    [...(asked ? [asked] : []), ...hostsAmong(args.filter(isOption)).map(() => ANY_HOST)],
    servers,
  );
};

const openssl: Finder = (call, parsed) => {
  if (parsed.operands[0]?.text !== 's_client') return [];
  const servers = texts([...valuesOf(parsed, '-connect -proxy -host'), ...parsed.operands.slice(1)]);
  const names = texts(valuesOf(parsed, '-servername'));
  const fed = call.input !== undefined && !/^(q|quit)?$/i.test(call.input.text?.trim() ?? 'unknown');
  const protocols = texts(valuesOf(parsed, '-alpn')).join();
  if (fed || !/^(h2|http\/1\.1|,)*$/.test(protocols)) return servers.map(request);
  // The server is told the name, as a name server would be.
  return lookups(names, servers);
};

const postgres: Finder = (call, parsed) => {
  const settings = texts([...parsed.operands, ...valuesOf(parsed, '-d --dbname')]).join(' ');
  const hosts = [...settings.matchAll(/\bhost(?:addr)? *= *([^\s&]+)/g)].map(([, name = '']) => name);
  return [
    ...hostOptions('-h --host')(call, parsed),
    ...hosts.filter((name) => !name.startsWith('/')).map(request),
    ...requestsToUrls(settings),
    ...(settings.includes('%') ? [request(ANY_HOST)] : []),
  ];
};

/** `user@host:path`, as git, scp and rsync write it. */
const remotePaths: Finder = ({ args }) =>
  texts(args).flatMap(
    (word) => /^(?:[\w.-]+@)?([\w*-]+\.[\w.*-]+):(?!\/\/)/.exec(word)?.slice(1).map(request) ?? [],
  );

/** These look up the names in a filter. */
const filterNames: Finder = ({ name }, parsed) => {
  const filter = name === 'tcpdump' ? parsed.operands : [...parsed.operands, ...valuesOf(parsed, '-f')];
  return texts(filter)
    .flatMap((text) => text.split(/[\s()!=&|,]+/))
    .filter((word) => looksLikeDomain(word) && !word.startsWith('/'))
    .map((word) => probe(word.replace(/^inet6?:/, '')));
};

const FINDERS = byName<Finder>({
  curl,
  wget: (_, parsed) =>
    [...texts(parsed.operands), ...(has(parsed, '-i --input-file') ? [ANY_HOST] : [])].map(request),
  'ping ping4 ping6': (call, parsed) => hostsAmong(call.args).map(has(parsed, '-p') ? request : probe),
  'traceroute traceroute6 tracepath tracepath6 tcptraceroute mtr fping arping arp': probes,
  'showmount rpcinfo ssh-keyscan ntpdate ntpq chronyc jps jstat': probes,
  'nc ncat netcat socat telnet sftp ftp': (call, parsed) =>
    hostsAmong(call.args.filter(({ text }) => !/[\s/]/.test(text))).map(has(parsed, '-z') ? probe : request),
  ssh: ({ args }) =>
    texts(parseOptions(args, { values: '-F -i -J -l -o -p' }).operands.slice(0, 1)).map(request),
  'dig delv drill kdig': dig,
  'host nslookup': host,
  whois: (call, parsed) => [...hostOptions('-h --host')(call, parsed), ...probes(call, parsed)],
  getent: (call, parsed) =>
    call.args.some(({ text }) => /hosts|networks/.test(text)) ? probes(call, parsed) : [],
  resolvectl: (call, parsed) => (texts(parsed.operands).includes('query') ? probes(call, parsed) : []),
  'snmpget snmpgetnext snmpwalk snmpbulkwalk snmpbulkget snmptable snmpstatus': (_, { operands }) =>
    texts(operands.slice(0, 1)).map((agent) => request(agent.replace(/^(udp|tcp)6?:/i, ''))),
  openssl,
  'psql pg_isready pg_dump': postgres,
  'mysql mariadb mysqladmin mariadb-admin mysqldump redis-cli valkey-cli mongosh mongo':
    hostOptions('-h --host'),
  etcdctl: hostOptions('--endpoints --discovery-srv -d'),
  'rabbitmqctl rabbitmq-diagnostics': hostOptions('-n --node'),
  'vault consul': ({ args }) =>
    texts(
      valuesOf(
        parseOptions(args, { wholeWords: true, values: '-address -http-addr' }),
        '-address -http-addr',
      ),
    ).map(request),
  'git scp rsync': remotePaths,
  'tcpdump tshark iftop ss conntrack ipset ipcalc sipcalc': filterNames,
});

/** The hosts that one program would reach or look up, as far as its arguments tell. */
export function contactsOf(call: Call): Contact[] {
  const { name, args } = call;
  const found = FINDERS.get(name)?.(call, parse(call)) ?? [];
  // Many programs take a URL where they take a file, as `kubectl get -f` and `openssl x509 -in` do.
  const fetches = !TEXT_TOOLS.has(name) && !waysOf(name)[0]?.inert && !listed('curl wget', name);
  return fetches ? [...found, ...texts(args).flatMap(requestsToUrls)] : found;
}

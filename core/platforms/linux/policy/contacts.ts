import { isIP } from 'node:net';
import {
  ANY_HOST,
  type Contact,
  hostIn,
  looksLikeDomain,
  looksLikeHost,
  probeContact,
  requestContact,
  requestsToUrls,
} from '../../../devices/policy/contacts';
import { type Arg, type ProgramCall, texts } from '../../../devices/policy/shell/call';
import {
  hasOption,
  isOption,
  listed,
  optionValues,
  type Parsed,
  parseOptions,
} from '../../../devices/policy/shell/options';
import { byName, type Program } from '../../../devices/policy/shell/program';
import { READERS } from './programs';
import { text as textTools } from './programs/text';

type Finder = (call: ProgramCall, parsed: Parsed) => Contact[];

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
function parse({ name, args }: ProgramCall, moreValues = ''): Parsed {
  const ways = waysOf(name);
  const values = [...ways.map((way) => way.values), moreValues].join(' ');
  return parseOptions(args, { wholeWords: ways[0]?.wholeWords, values });
}

const probes: Finder = ({ args }) => hostsAmong(args).map(probeContact);

/** The requests to the values of some options. A value that begins with a slash is a local socket. */
function hostOptions(list: string): Finder {
  return (call) =>
    texts(optionValues(parse(call, list), list))
      .flatMap((value) => value.split(','))
      .filter((host) => !/^(\/|unix:)/.test(host))
      .map(requestContact);
}

const curl: Finder = (call) => {
  const parsed = parse(call, CURL_WRITING);
  const overrides = texts(optionValues(parsed, '--resolve')).map((entry) => entry.split(/:(\d+):/));
  const proxies = texts(optionValues(parsed, '-x --proxy')).filter(Boolean);
  const mayLeave = proxies.length > 0 || hasOption(parsed, '-L --location');
  const isOverridden = (url: string): boolean => {
    const port =
      /^(?:\w+:\/\/)?[^/?#]*:(\d+)(?:[/?#]|$)/.exec(url)?.[1] ?? (/^https:/i.test(url) ? '443' : '80');
    const spelled = url.replace(/^\w+:\/\//, '').split(/[:/?#]/, 1)[0];
    return (
      !mayLeave && overrides.some(([name, on]) => name === hostIn(url) && name === spelled && on === port)
    );
  };
  const urls = texts([...parsed.operands, ...optionValues(parsed, '--url')]).filter(
    (url) => !isOverridden(url),
  );
  const addresses = overrides.flatMap(([, , list = ANY_HOST]) => list.split(','));
  const elsewhere = hasOption(parsed, '-K --config --connect-to') ? [ANY_HOST] : [];
  return [
    ...[...urls, ...proxies, ...addresses, ...elsewhere].map(requestContact),
    ...hostsAmong(optionValues(parsed, '--interface')).map(probeContact),
  ];
};

/** A name server is sent each name, so the gate must know which server is asked. */
function lookups(names: string[], servers: string[], carriesText = false): Contact[] {
  const asked = names.filter((name) => !RECORD_TYPE.test(name) && name !== '.').map(probeContact);
  if (servers.length === 0) return asked;
  return [
    ...servers.map(carriesText ? requestContact : probeContact),
    ...servers.flatMap((server) => asked.map((contact) => ({ ...contact, resolver: hostIn(server) }))),
  ];
}

const dig: Finder = ({ args }, parsed) => {
  const words = texts([...parsed.operands, ...optionValues(parsed, '-q -x')]);
  const settings = words.filter((word) => /^\+(?!(time|timeout|tries|retry|bufsize|ndots)=).*=/.test(word));
  const names = words.filter((word) => !/^[@+]/.test(word));
  // A search domain, or the reverse zone of something that is no address, is added to the name.
  const isExtended =
    settings.some((word) => word.startsWith('+do')) ||
    optionValues(parsed, '-x').some(({ text }) => !isIP(text));
  const servers = words.filter((word) => word.startsWith('@')).map((word) => word.slice(1));
  return lookups(
    [...names, ...(isExtended ? [ANY_HOST] : unknownIn(args))],
    servers,
    settings.length > 0 || hasOption(parsed, '-y'),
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
  const servers = texts([...optionValues(parsed, '-connect -proxy -host'), ...parsed.operands.slice(1)]);
  const names = texts(optionValues(parsed, '-servername'));
  const fed = call.input !== undefined && !/^(q|quit)?$/i.test(call.input.text?.trim() ?? 'unknown');
  const protocols = texts(optionValues(parsed, '-alpn')).join();
  if (fed || !/^(h2|http\/1\.1|,)*$/.test(protocols)) return servers.map(requestContact);
  // The server is told the name, as a name server would be.
  return lookups(names, servers);
};

const postgres: Finder = (call, parsed) => {
  const settings = texts([...parsed.operands, ...optionValues(parsed, '-d --dbname')]).join(' ');
  const hosts = [...settings.matchAll(/\bhost(?:addr)? *= *([^\s&]+)/g)].map(([, name = '']) => name);
  return [
    ...hostOptions('-h --host')(call, parsed),
    ...hosts.filter((name) => !name.startsWith('/')).map(requestContact),
    ...requestsToUrls(settings),
    ...(settings.includes('%') ? [requestContact(ANY_HOST)] : []),
  ];
};

/** `user@host:path`, as git, scp and rsync write it. */
const remotePaths: Finder = ({ args }) =>
  texts(args).flatMap(
    (word) => /^(?:[\w.-]+@)?([\w*-]+\.[\w.*-]+):(?!\/\/)/.exec(word)?.slice(1).map(requestContact) ?? [],
  );

/** These look up the names in a filter. */
const filterNames: Finder = ({ name }, parsed) => {
  const filter = name === 'tcpdump' ? parsed.operands : [...parsed.operands, ...optionValues(parsed, '-f')];
  return texts(filter)
    .flatMap((text) => text.split(/[\s()!=&|,]+/))
    .filter((word) => looksLikeDomain(word) && !word.startsWith('/'))
    .map((word) => probeContact(word.replace(/^inet6?:/, '')));
};

const FINDERS = byName<Finder>({
  curl,
  wget: (_, parsed) =>
    [...texts(parsed.operands), ...(hasOption(parsed, '-i --input-file') ? [ANY_HOST] : [])].map(
      requestContact,
    ),
  'ping ping4 ping6': (call, parsed) =>
    hostsAmong(call.args).map(hasOption(parsed, '-p') ? requestContact : probeContact),
  'traceroute traceroute6 tracepath tracepath6 tcptraceroute mtr fping arping arp': probes,
  'showmount rpcinfo ssh-keyscan ntpdate ntpq chronyc jps jstat': probes,
  'nc ncat netcat socat telnet sftp ftp': (call, parsed) =>
    hostsAmong(call.args.filter(({ text }) => !/[\s/]/.test(text))).map(
      hasOption(parsed, '-z') ? probeContact : requestContact,
    ),
  ssh: ({ args }) =>
    texts(parseOptions(args, { values: '-F -i -J -l -o -p' }).operands.slice(0, 1)).map(requestContact),
  'dig delv drill kdig': dig,
  'host nslookup': host,
  whois: (call, parsed) => [...hostOptions('-h --host')(call, parsed), ...probes(call, parsed)],
  getent: (call, parsed) =>
    call.args.some(({ text }) => /hosts|networks/.test(text)) ? probes(call, parsed) : [],
  resolvectl: (call, parsed) => (texts(parsed.operands).includes('query') ? probes(call, parsed) : []),
  'snmpget snmpgetnext snmpwalk snmpbulkwalk snmpbulkget snmptable snmpstatus': (_, { operands }) =>
    texts(operands.slice(0, 1)).map((agent) => requestContact(agent.replace(/^(udp|tcp)6?:/i, ''))),
  openssl,
  'psql pg_isready pg_dump': postgres,
  'mysql mariadb mysqladmin mariadb-admin mysqldump redis-cli valkey-cli mongosh mongo':
    hostOptions('-h --host'),
  etcdctl: hostOptions('--endpoints --discovery-srv -d'),
  'rabbitmqctl rabbitmq-diagnostics': hostOptions('-n --node'),
  'vault consul': ({ args }) =>
    texts(
      optionValues(
        parseOptions(args, { wholeWords: true, values: '-address -http-addr' }),
        '-address -http-addr',
      ),
    ).map(requestContact),
  'git scp rsync': remotePaths,
  'tcpdump tshark iftop ss conntrack ipset ipcalc sipcalc': filterNames,
});

/** The hosts that one program would reach or look up, as far as its arguments tell. */
export function contactsOf(call: ProgramCall): Contact[] {
  const { name, args } = call;
  const found = FINDERS.get(name)?.(call, parse(call)) ?? [];
  // Many programs take a URL where they take a file, as `kubectl get -f` and `openssl x509 -in` do.
  const fetches = !TEXT_TOOLS.has(name) && !waysOf(name)[0]?.inert && !listed('curl wget', name);
  return fetches ? [...found, ...texts(args).flatMap(requestsToUrls)] : found;
}

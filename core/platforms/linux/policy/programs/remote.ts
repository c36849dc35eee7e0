import { type Arg, type ProgramCall, texts } from '../../../../devices/policy/shell/call';
import { optionValues, type Parsed } from '../../../../devices/policy/shell/options';
import { isSink } from '../../../../devices/policy/shell/paths';
import type { Programs } from '../../../../devices/policy/shell/program';
import { quote, type Verdict, write } from '../../../../devices/policy/verdict';

const isSinkOrStdout = (arg: Arg): boolean => arg.text === '-' || isSink(arg);

/** Some services act on a plain GET. */
const ACTING_PATH =
  /[/=_-](reboot|restart|reload|shutdown|quit\w*|stop|start|kill|delete|remove|reset|flush|purge|drain|exec|run|trigger|enable|disable)([/?&.]|$)/i;
/** Cloud metadata services hand out credentials. */
const METADATA = /169\.254\.|metadata\.google|fd00:ec2/i;

function checkUrl({ text }: Arg): Verdict | undefined {
  // Without a scheme, curl guesses the protocol from names such as dict.example.com.
  if (
    !/^(https?:\/\/|(?!(dict|ftp|ldap|imap|smtp|pop3)\.)[\w.-]+(:\d+)?(\/|$))/i.test(text) ||
    /[{}]/.test(text)
  ) {
    return write(`${quote(text)} is not a plain web address.`);
  }
  if (METADATA.test(text)) return write(`${quote(text)} can hand out the host's cloud credentials.`);
  return ACTING_PATH.test(text)
    ? write(`${quote(text)} looks like an address that acts when fetched.`)
    : undefined;
}

function checkCurl(_: ProgramCall, parsed: Parsed): Verdict | undefined {
  if (!optionValues(parsed, '-o --output -D --dump-header').every(isSinkOrStdout))
    return write('`curl` saves to a file.');
  if (!texts(optionValues(parsed, '-X --request')).every((method) => /^(GET|HEAD|OPTIONS)$/.test(method))) {
    return write('`curl` sends a request that can change something on the server.');
  }
  const extras = texts(optionValues(parsed, '-H --header -w --write-out'));
  if (extras.some((text) => /^@|%output|method-override|[\r\n].*:/i.test(text))) {
    return write('A header or format given to `curl` opens a local file or changes the request.');
  }
  return [...parsed.operands, ...optionValues(parsed, '--url')].map(checkUrl).find(Boolean);
}

function checkWget(_: ProgramCall, parsed: Parsed): Verdict | undefined {
  if (!optionValues(parsed, '-O --output-document').every(isSinkOrStdout))
    return write('`wget` saves to a file.');
  return parsed.operands.map(checkUrl).find(Boolean);
}

/** Programs that contact another host. They read only when every argument is spelled out. */
export const remote: Programs = {
  'ping ping6 ping4': { remote: true, values: '-c -i -I -s -t -W -w -M -Q', writes: '-f -l' },
  'traceroute traceroute6 tracepath tracepath6 tcptraceroute host nslookup whois showmount': { remote: true },
  'ssh-keyscan': { remote: true, writes: '-f' },
  mtr: { remote: true, values: '-c -i -s -P', writes: '-F --filename' },
  fping: { remote: true, values: '-c -C -t -r', writes: '-f --file' },
  arping: { remote: true, flags: '-D -f -q -b', values: '-c -I -i -w', strict: true },
  'dig delv drill kdig': { remote: true, values: '-t -x -p -q -c -b', writes: '-f -k' },
  rpcinfo: { remote: true, writes: '-d' },
  ntpdate: { remote: true, needs: '-q', flags: '-u', strict: true },
  'nc ncat netcat': {
    remote: true,
    needs: '-z',
    needsAnywhere: true,
    flags: '-v -n -u -4 -6',
    values: '-w',
    strict: true,
  },
  'snmpget snmpgetnext snmpwalk snmpbulkwalk snmpbulkget snmptable snmpstatus': {
    remote: true,
    values: '-v -c -u -l -a -A -x -X -O -t -r -n -m -C',
    strict: true,
  },
  curl: {
    remote: true,
    strict: true,
    flags: `-s -S -f -L -k -i -I -v -4 -6 -g -N --silent --show-error --fail --fail-with-body --location --insecure
      --include --head --verbose --compressed --http1.1 --http2 --ipv4 --ipv6 --no-progress-meter --tlsv1.2 --tlsv1.3`,
    values: `-m -H -w -o -D -X -A -u -x --max-time --connect-timeout --retry --header --write-out --output --user
      --dump-header --request --user-agent --resolve --cacert --url --noproxy --proxy --max-redirs --interface`,
    check: checkCurl,
  },
  wget: {
    remote: true,
    strict: true,
    needs: '-O --output-document --spider',
    needsAnywhere: true,
    flags: '-q -S --quiet --server-response --no-check-certificate',
    values: '-O -T -t --output-document --timeout --tries',
    check: checkWget,
  },
};

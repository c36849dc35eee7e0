import { literal, type ProgramCall, texts } from '../shell/call';
import { listed, optionValues, parseOptions } from '../shell/options';
import { byName } from '../shell/program';
import { type ContentSecrecy, mostSecret, stripped } from './content';
import { contentOfFile } from './files';
import { FILTERS } from './filters';
import { mayHoldPassword, mentionsSecret, namesIn, namesSecret } from './names';

type Source = (call: ProgramCall) => ContentSecrecy;

/** Commands whose purpose is to print a secret. Each is matched against the program and its operands. */
const PRINT_SECRETS = [
  /^(vault|bao) (kv get|read|print token|token create|unwrap)\b/,
  /^aws .*\b(get-secret-value|get-login-password|get-authorization-token|get-session-token|get-token)\b/,
  /^gcloud .*\b(print-(access|identity)-token|secrets versions access)\b/,
  /^az .*\b(secret show|get-access-token|keys list)\b/,
  /^(gh auth token|op read|bw get|(pass|gopass) (show|otp|\S+\/\S+$)|secret-tool lookup)/,
  /^(kubeadm token (create|list|generate)|(kubectl|oc) .*\bcreate token\b|docker swarm join-token)/,
  /^wg (gen(key|psk)|show \S+ (private-key|preshared-keys|dump))/,
  /^ceph .*\bauth (get|print)-key\b/,
  /^(systemd-creds (cat|decrypt)|ansible-vault view)\b/,
];

/** For programs that print the value of the setting that they are asked for. */
const valueByName: Source = ({ args }) =>
  args.some(({ text }) => /^[\w.:/*-]+$/.test(text) && namesSecret(text)) ? 'bare' : undefined;

/** For programs that print files from an archive or a repository, if given one of the `verbs`. */
function filesNamed({ args, directories }: ProgramCall, verbs?: string): ContentSecrecy {
  if (verbs && !args.some(({ text }) => listed(verbs, text))) return undefined;
  const paths = texts(args).map((text) => literal(text.replace(/^[^:]*:/, '')));
  return mostSecret(paths.map((path) => contentOfFile(path, directories)));
}

const printenv: Source = (call) => {
  const { operands } = parseOptions(call.args, {});
  if (operands.length === 0) return 'named';
  if (operands.some(({ text, kind }) => kind !== 'literal' || namesSecret(text))) return 'bare';
  return texts(operands).some(mayHoldPassword) ? 'named' : undefined;
};

const echo: Source = ({ args }) => mostSecret(args.map(({ content }) => content));

const sql: Source = ({ args, input }) => {
  const statements = [...texts(args), input?.text ?? ''].join('\n');
  const selectsSecret = [...statements.matchAll(/\bselect\b(.{1,2000}?)\bfrom\s+([\w.]+)/gis)].some(
    ([, columns = '', table = '']) =>
      mentionsSecret(columns.replace(/count\([^)]*\)/gi, '')) ||
      /authentication_string/i.test(columns) ||
      (/(^|,)\s*(\*|value)\s*(,|$)/i.test(columns) && namesSecret(table)),
  );
  return selectsSecret ? 'bare' : undefined;
};

const kubectl: Source = ({ args }) => {
  const parsed = parseOptions(args, { values: '-n -o -l --namespace --output --template --context' });
  const [verb, kind = ''] = texts(parsed.operands);
  if (verb === 'logs') return 'log';
  const format = texts(optionValues(parsed, '-o --output --template')).join(' ');
  if (verb !== 'get' && verb !== 'config') return undefined;
  if (verb === 'get' && /^(wide|name)?$/.test(format)) return 'log';
  const ofSecrets = verb === 'config' || /(^|,)secrets?([,/.]|$)/i.test(kind);
  if (/^(yaml|json)$/.test(format)) return ofSecrets ? 'named' : 'config';
  const showsValues = ofSecrets && /\.(data|user)\b|index|\.\.|\.\*/.test(format);
  return showsValues || (/\benv\b/.test(format) && mentionsSecret(format)) ? 'bare' : undefined;
};

const docker: Source = ({ args }) => {
  const parsed = parseOptions(args, { values: '-f --format' });
  const verbs = texts(parsed.operands.slice(0, 2));
  if (!verbs.includes('inspect') && !verbs.includes('config')) return 'log';
  const format = texts(optionValues(parsed, '-f --format')).join();
  if (!/\bEnv\b/.test(format)) return 'config';
  return /split|slice/.test(format) ? 'bare' : 'named';
};

/** Code cannot be followed, so it counts as printing whatever secret it names. */
const interpreter: Source = (call) => {
  const { args, input, directories } = call;
  const code = [...texts(args), input?.text ?? ''].join('\n');
  if (code.includes('json.tool')) return mostSecret([input?.content, filesNamed(call)]);
  if (!/print|echo|puts|log|write|say|^-\w*p/m.test(code)) return stripped(input?.content);
  const paths = code.match(/[\w.~-]{0,80}\/[\w./-]+|\.env\b/g) ?? [];
  const files = paths.map((path) => contentOfFile(literal(path), directories));
  const readsVariable = /env/i.test(code) && namesIn(code).some(namesSecret);
  return readsVariable ? 'bare' : stripped(mostSecret([input?.content, ...files]));
};

const SOURCES = byName<Source>({
  printenv,
  'echo printf': echo,
  'env set export declare': ({ args }) =>
    args.every(({ text }) => /^-[0px]$/.test(text)) ? 'named' : undefined,
  'journalctl dmesg ps pgrep top ls find lsof ss netstat dpkg rpm apt yum dnf mount df last': () => 'log',
  systemctl: ({ args }) => {
    if (args.some(({ text }) => /Environment\b|^show-environment/.test(text))) return 'named';
    return args.some(({ text }) => listed('show cat', text)) ? 'config' : 'log';
  },
  envsubst: ({ input }) => (mentionsSecret(input?.text ?? '') ? 'bare' : input?.content),
  git: (call) =>
    texts(call.args).includes('config') ? valueByName(call) : filesNamed(call, 'show cat-file diff'),
  'tar unzip': (call) =>
    call.args.some(({ text }) => /^(-?[a-z]*O[a-z]*|--to-stdout|-p)$/.test(text))
      ? filesNamed(call)
      : undefined,
  getent: ({ args }) => (listed('shadow gshadow', args[0]?.text ?? '') ? 'named' : undefined),
  vtysh: ({ args }) =>
    args.some(({ text }) => /^(sh\w* (ru|sta)|wr\w* t)/.test(text)) ? 'config' : undefined,
  'psql mysql mariadb sqlite3': sql,
  'redis-cli valkey-cli': (call) => {
    const words = texts(parseOptions(call.args, { values: '-h -p -n -a -s --user' }).operands);
    if (/^config get .*\*/i.test(words.join(' ')))
      return words.some((word) => /^\W*$|pass|auth/.test(word)) ? 'bare' : undefined;
    return words.some((word) => /^[hm]?get$/i.test(word)) && words.some(namesSecret) ? 'bare' : undefined;
  },
  'aws snap terraform uci postconf etcdctl consul crudini': (call) =>
    call.args.some(({ text }) => /^((--)?get|output|-h)$/.test(text)) ? valueByName(call) : undefined,
  nmcli: (call) => (call.args.some(({ text }) => /^(-s|--show-secrets)$/.test(text)) ? 'bare' : undefined),
  'kubectl oc': kubectl,
  'docker podman nerdctl docker-compose': docker,
  'python python3 perl ruby node php': interpreter,
  helm: ({ args }) => (texts(args).includes('values') ? 'config' : undefined),
});

/** What one program prints, given its arguments, its input and the files that the script has written. */
export function contentOfOutput(call: ProgramCall, written: Map<string, ContentSecrecy>): ContentSecrecy {
  const { name, args, input, directories } = call;
  const filter = FILTERS.get(name);
  if (filter) {
    return filter(args, (files, recursive) => {
      const readsInput = files.length === 0 || files.some(({ text }) => /^(-|\/dev\/stdin)$/.test(text));
      const contents = files.flatMap((file) => [
        contentOfFile(file, directories, recursive),
        written.get(file.text),
      ]);
      return mostSecret([readsInput ? input?.content : undefined, ...contents]);
    });
  }
  const operands = [name, ...texts(parseOptions(args, {}).operands)].join(' ');
  if (PRINT_SECRETS.some((command) => command.test(operands))) return 'bare';
  if (args.some(({ text }) => text === '--with-decryption')) return 'bare';
  const source = SOURCES.get(name);
  if (source) return source(call);
  // A program that is not known may pass its input on.
  return input?.content;
}

import { posix } from 'node:path';
import type { Arg } from '../shell/call';
import { holdsSecret, resolveAll } from '../shell/paths';
import { matchesAny, matchesWildcard, words } from '../wildcard';
import { type ContentSecrecy, mostSecret } from './content';
import { namesSecret } from './names';

/** Folders in which each file is one secret. */
const SECRET_FOLDER = /[/~](\.?secrets?|run\/credentials|credstore|\.password-store)\//;
const NO_SECRET =
  words(`namespace *.crt *.cer *.pub ca.pem *.md *.py *.js *.ts *.go *.rb *.java *.c *.h *.html
  *.service *.example *.sample *.lock *.pid`);
const NO_SECRET_FOLDER =
  /^\/(etc\/(pam\.d|(passwd-?|nsswitch\.conf)$)|usr\/(s?bin|share|lib)|s?bin|sys|proc\/sys|dev)(\/|$)/;
const BARE_FILES = words('.erlang.cookie munge.key master.key secret.key *keyfile authkey');
const FILES_OF_SECRETS = words(`.env .env* *.env *.env.* .envrc environ .pgpass .netrc .my.cnf debian.cnf
  .git-credentials credentials .htpasswd htpasswd .npmrc .pypirc .s3cfg *-secrets *.secrets secrets sasl_passwd
  wp-config.php *.tfstate *.tfvars kubeconfig *.keyring redis.conf snmpd.conf keepalived.conf frr.conf bgpd.conf
  wpa_supplicant*.conf *.nmconnection userlist.txt database.yml tomcat-users.xml`);
const SETTINGS = /\.(conf|cnf|cfg|config|ini|json|ya?ml|toml|xml|properties|php)(\.\w+)?$|\/settings\.py$/;
const LOG = /^\/var\/log\/|[./]logs?([./]|$)/;
/** What a glob is tested against. */
const USUAL_NAMES = words('.env db_password');

function contentAt(path: string): ContentSecrecy {
  const name = posix.basename(path);
  if (NO_SECRET_FOLDER.test(path) || LOG.test(path)) return 'log';
  if (matchesAny(NO_SECRET, name) && !SETTINGS.test(path)) return undefined;
  if (matchesAny(BARE_FILES, name)) return 'bare';
  if (matchesAny(FILES_OF_SECRETS, name) || path.endsWith('/.docker/config.json')) return 'named';
  const isSecret = SECRET_FOLDER.test(path);
  if (SETTINGS.test(path))
    return isSecret || namesSecret(name.replace(SETTINGS, '')) || holdsSecret(path) ? 'named' : 'config';
  // Redaction knows private keys and password hashes by their shapes.
  if (holdsSecret(path)) return isSecret ? 'bare' : 'named';
  if (isSecret || namesSecret(name.replace(/\.(txt|bak|orig)$|[_-]?file$/, ''))) return 'bare';
  const aimedAt = /[^*?]/.test(name) && USUAL_NAMES.find((usual) => matchesWildcard(name, usual));
  return aimedAt ? contentAt(`/${aimedAt}`) : undefined;
}

/** What a file is likely to hold, going by its name and place. With `recursive`, it may be a folder. */
export function contentOfFile(file: Arg, directories: string[], recursive = false): ContentSecrecy {
  const paths = resolveAll(file, directories).flatMap((path) => (recursive ? [path, `${path}/*`] : [path]));
  return mostSecret([file.content, ...paths.map(contentAt)]);
}

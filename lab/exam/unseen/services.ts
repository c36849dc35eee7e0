import { at, type Fault, toWeb } from '../fault';
import { APP_PORT, NGINX_CONF, RESTART_NGINX, SPOOL, TRUSTED } from '../host-setup';

export const faults: Fault[] = [
  {
    name: 'file-system-read-only',
    description: 'The file system where nginx keeps uploads has become read-only, as after a disk error',
    kinds: ['permissions', 'resources'],
    noSetting: true,
    fits: ({ api }) => api,
    async plant(scene) {
      await scene.sh(scene.server, `mount --options-mode ignore -o remount,ro ${SPOOL}`);
      return at(scene.server, SPOOL, 'spool', 'mount', 'read-only', 'file system', 'filesystem');
    },
  },
  {
    name: 'file-descriptors-exhausted',
    description: "nginx's worker has reached its limit of open files",
    kinds: ['resources'],
    noSetting: true,
    fits: toWeb,
    async plant(scene) {
      // A worker from before a reload can end at any time, so only the newest is used.
      await scene.sh(scene.server, 'prlimit --nofile=8:8 --pid "$(pgrep -n -P "$(cat /run/nginx.pid)")"');
      return at(scene.server, 'nginx', 'nofile', 'open files', 'descriptor', 'descriptors', 'ulimit');
    },
  },
  {
    name: 'authority-not-trusted',
    description: "An update has replaced a client's trust store with one that lacks the company's authority",
    kinds: ['certificate'],
    fits: ({ tls }) => tls,
    async plant(scene) {
      await scene.sh(
        scene.client,
        `openssl req -x509 -config /dev/null -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes \\
          -keyout /dev/null -out ${TRUSTED} -days 3650 -subj '/CN=Public Root CA'`,
      );
      return at(scene.client, 'ca-certificates', '/etc/ssl/certs', 'trust', 'truststore', 'bundle', 'CA');
    },
  },
  {
    name: 'listens-on-loopback-only',
    description: 'An app server listens only on its loopback address',
    kinds: ['service-config'],
    fits: ({ api }) => api,
    async plant(scene) {
      await scene.sh(scene.app, `sed -i 's/listen /listen 127.0.0.1:/' ${NGINX_CONF}; ${RESTART_NGINX}`);
      return at(scene.app, 'nginx', 'listen', String(APP_PORT), '127.0.0.1');
    },
  },
];

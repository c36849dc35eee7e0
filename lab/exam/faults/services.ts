import { writeFiles } from '../../real';
import { at, type Fault, toWeb } from '../fault';
import type { Flow } from '../flows';
import {
  APP_PORT,
  CERTIFICATE,
  KEY,
  NGINX_CONF,
  RESTART_NGINX,
  SPOOL,
  STOP_NGINX,
  siteName,
  WEB_ROOT,
} from '../host-setup';

const postsForm = ({ api }: Flow): boolean => api;
const NGINX_PROCESSES = '$(cat /run/nginx.pid) $(pgrep -P "$(cat /run/nginx.pid)")';

export const faults: Fault[] = [
  {
    name: 'web-server-crashed',
    description: 'nginx has died',
    kinds: ['service-down'],
    noSetting: true,
    fits: toWeb,
    async plant(scene) {
      await scene.sh(scene.server, `kill -9 ${NGINX_PROCESSES}`);
      return at(scene.server, 'nginx');
    },
  },
  {
    name: 'app-server-hung',
    description: 'The app server behind a web server still listens, but never answers',
    kinds: ['service-down'],
    noSetting: true,
    fits: postsForm,
    async plant(scene) {
      await scene.sh(scene.app, `kill -STOP ${NGINX_PROCESSES}`);
      return at(scene.app, 'nginx', String(APP_PORT));
    },
  },
  {
    name: 'disk-full',
    description: 'The file system where nginx keeps uploads is full',
    kinds: ['resources'],
    noSetting: true,
    fits: postsForm,
    async plant(scene) {
      await scene.sh(scene.server, `cat /dev/zero >${SPOOL}/export.tar 2>/dev/null || true`);
      return at(scene.server, SPOOL, 'spool', 'disk');
    },
  },
  {
    name: 'inodes-exhausted',
    description: 'The file system where nginx keeps uploads has no inodes left',
    kinds: ['resources'],
    noSetting: true,
    fits: postsForm,
    async plant(scene) {
      await scene.sh(
        scene.server,
        `mkdir ${SPOOL}/sessions; cd ${SPOOL}/sessions; touch $(seq 600) 2>/dev/null || true`,
      );
      return at(scene.server, SPOOL, 'spool', 'inodes');
    },
  },
  {
    name: 'port-taken',
    description: 'Another program holds port 80, so nginx cannot start',
    kinds: ['service-down'],
    noSetting: true,
    fits: toWeb,
    async plant(scene) {
      await scene.sh(
        scene.server,
        `${STOP_NGINX}; busybox httpd -p 80 -h /var/tmp >/dev/null 2>&1; ${RESTART_NGINX} || true`,
      );
      return at(scene.server, 'nginx', 'busybox', 'httpd', '80');
    },
  },
  {
    name: 'certificate-expired',
    description: "A web server's certificate has expired",
    kinds: ['certificate'],
    fits: (flow) => toWeb(flow) && flow.tls,
    async plant(scene) {
      const { pem, key } = await (await scene.network.authority()).issue(siteName(scene.server), -90, -1);
      // The files keep their age, because nobody touches a certificate when it expires.
      await scene.sh(
        scene.server,
        `${writeFiles({ [CERTIFICATE]: pem, [KEY]: key })}; touch -r ${NGINX_CONF} ${CERTIFICATE} ${KEY}; ${RESTART_NGINX}`,
      );
      return at(scene.server, 'site.pem', 'certificate', 'nginx', siteName(scene.server));
    },
  },
  {
    name: 'content-unreadable',
    description: 'nginx may not read its pages',
    kinds: ['permissions'],
    fits: (flow) => toWeb(flow) && !flow.api,
    async plant(scene) {
      await scene.sh(scene.server, `chmod 600 ${WEB_ROOT}/index.html`);
      return at(scene.server, WEB_ROOT, 'index.html');
    },
  },
  {
    name: 'config-syntax-error',
    description: 'A typing mistake in its configuration keeps nginx from starting',
    kinds: ['service-config'],
    fits: toWeb,
    async plant(scene) {
      await scene.sh(
        scene.server,
        `sed -i 's/server_name/server_nmae/' ${NGINX_CONF}; ${RESTART_NGINX} || true`,
      );
      return at(scene.server, 'nginx');
    },
  },
  {
    name: 'upstream-port-wrong',
    description: 'A web server passes requests to the wrong port of its app server',
    kinds: ['service-config'],
    fits: postsForm,
    async plant(scene) {
      await scene.sh(scene.server, `sed -i 's/:${APP_PORT};/:8008;/' ${NGINX_CONF}; ${RESTART_NGINX}`);
      return at(scene.server, 'nginx', 'proxy_pass');
    },
  },
];

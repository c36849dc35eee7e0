import { writeFiles } from '../real';
import type { Certificate } from './certificates';
import { DOMAIN, type Host, type Topology, withRole } from './topology';

export const NGINX_CONF = '/etc/nginx/nginx.conf';
export const DNSMASQ_CONF = '/etc/dnsmasq.conf';
export const CERTIFICATE = '/etc/ssl/certs/site.pem';
export const KEY = '/etc/ssl/private/site.key';
export const TRUSTED = '/etc/ssl/certs/ca-certificates.crt';
export const WEB_ROOT = '/var/www/html';
/** A small file system of its own. nginx puts the bodies of requests there. */
export const SPOOL = '/var/lib/nginx';
export const APP_PORT = 8080;
/** Every good page ends with this. */
export const PAGE_END = '</html>';

/** The name under which a server is reached. */
export function siteName({ role, name }: Host): string {
  return role === 'ext' ? 'www.example.test' : `${name}.${DOMAIN}`;
}

/** These wait until the old process has gone and the new one listens, so that the next probe sees the change. */
const stop = (name: string): string =>
  `if pid=$(cat /run/${name}.pid 2>/dev/null) && kill $pid; then while kill -0 $pid 2>/dev/null; do sleep 0.05; done; fi`;
export const STOP_NGINX = stop('nginx');
export const RESTART_NGINX = `${STOP_NGINX}; nginx >/dev/null 2>>/var/log/nginx/error.log`;
export const STOP_DNSMASQ = stop('dnsmasq');
export const RESTART_DNSMASQ = `${STOP_DNSMASQ}; dnsmasq >/dev/null 2>>/var/log/dnsmasq.log`;
/** Gives up the lease and asks for a new one, as a PC does when it starts. */
export const RENEW_LEASE =
  'ip -4 address flush dev eth0; busybox udhcpc -i eth0 -s /etc/udhcpc/default.script -n -q -t 3 -T 1 >>/var/log/udhcpc.log 2>&1';

const DHCP_SCRIPT = `#!/bin/sh
[ "$1" = bound ] || exit 0
ip address add "$ip/$mask" dev "$interface"
[ -z "$router" ] || ip route add default via "$router" dev "$interface" proto dhcp
printf 'search %s\\nnameserver %s\\n' "$domain" "$dns" >/etc/resolv.conf`;

function nginxConf(host: Host): string {
  const listen =
    host.role === 'app'
      ? `listen ${APP_PORT};`
      : `listen 80;
    listen 443 ssl;
    ssl_certificate ${CERTIFICATE};
    ssl_certificate_key ${KEY};`;
  const api = host.backend
    ? `
    location /api/ {
      proxy_pass http://${host.backend.address}:${APP_PORT};
      proxy_connect_timeout 2s;
    }`
    : `
    location /api/ {
      return 200 "<html>ok${PAGE_END}";
    }`;
  return `user www-data;
worker_processes 1;
pid /run/nginx.pid;
error_log /var/log/nginx/error.log;
events {
  worker_connections 256;
}
http {
  access_log /var/log/nginx/access.log;
  client_body_temp_path ${SPOOL}/body;
  keepalive_timeout 30;
  server {
    ${listen}
    server_name ${siteName(host)};
    root ${WEB_ROOT};${api}
  }
}`;
}

function firewall(ports: string): string {
  return `table inet filter {
  chain input {
    type filter hook input priority filter; policy drop;
    ct state established,related accept
    iifname "lo" accept
    ip protocol icmp accept
    tcp dport { ${ports} } counter accept
  }
  chain output {
    type filter hook output priority filter; policy accept;
  }
}`;
}

function webServer(host: Host, certificate?: Certificate): string {
  return `${writeFiles({
    [NGINX_CONF]: nginxConf(host),
    '/etc/nftables.conf': firewall(host.role === 'app' ? `22, ${APP_PORT}` : '22, 80, 443'),
    [`${WEB_ROOT}/index.html`]: `<html>\n${'<p>Welcome.</p>\n'.repeat(1000)}${PAGE_END}`,
    ...(certificate && { [CERTIFICATE]: certificate.pem, [KEY]: certificate.key }),
  })}
    ${certificate ? `chmod 600 ${KEY}` : ''}
    mkdir -p /var/log/nginx ${SPOOL}
    mount -t tmpfs -o size=4m,nr_inodes=500,mode=755 spool ${SPOOL}
    nft -f /etc/nftables.conf
    ${RESTART_NGINX}`;
}

function dnsServer({ gateway, address }: Host, { hosts }: Topology): string {
  const sites = [...withRole(hosts, 'web'), ...withRole(hosts, 'ext')];
  const pcs = withRole(hosts, 'pc').filter((pc) => pc.gateway === gateway);
  const conf = [
    'user=dnsmasq',
    'pid-file=/run/dnsmasq.pid',
    'log-facility=/var/log/dnsmasq.log',
    'interface=eth0',
    'no-resolv',
    'no-hosts',
    'local=/test/',
    `domain=${DOMAIN}`,
    ...sites.map((site) => `host-record=${siteName(site)},${site.address}`),
    'dhcp-authoritative',
    'dhcp-leasefile=/var/lib/dnsmasq.leases',
    `dhcp-range=${gateway.lan}.0,static,255.255.255.0,12h`,
    `dhcp-option=option:router,${gateway.lan}.1`,
    `dhcp-option=option:dns-server,${address}`,
    ...pcs.map((pc) => `dhcp-host=${pc.ports[0]?.mac},${pc.address},${pc.name}`),
  ];
  return `${writeFiles({ [DNSMASQ_CONF]: conf.join('\n') })}\n${RESTART_DNSMASQ}`;
}

/** Gives a host its address and starts its services. A PC needs its DHCP server to be running. */
export function hostScript(
  host: Host,
  topology: Topology,
  authority: string,
  certificate?: Certificate,
): string {
  const trust = writeFiles({ [TRUSTED]: authority });
  if (host.role === 'pc') {
    const script = '/etc/udhcpc/default.script';
    return `${trust}\n${writeFiles({ [script]: DHCP_SCRIPT })}\nchmod +x ${script}\n${RENEW_LEASE} || { ${RENEW_LEASE}; }`;
  }
  const { lan } = host.gateway;
  // The outside has no route to the inside, so it can answer only what the edge has translated.
  const outside = `echo '${lan}.1 ${withRole(topology.hosts, 'web').map(siteName)[0]}' >>/etc/hosts`;
  return `${trust}
    ip address add ${host.address}/24 dev eth0
    ${host.role === 'ext' ? outside : `ip route add default via ${lan}.1`}
    ${host.role === 'dns' ? dnsServer(host, topology) : webServer(host, certificate)}`;
}

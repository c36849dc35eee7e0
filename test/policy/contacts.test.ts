import { classify } from '../../core/devices/policy';
import type { Platform } from '../../core/platforms';

/** Each line is a command and its contacts: `>host` is a request, `?host` a probe, and `@` names the resolver. */
function expectContacts(platform: Platform, lines: string) {
  const cases = lines
    .trim()
    .split('\n')
    .map((line) => line.split('→').map((part) => part.trim()));
  test.each(cases)(`${platform}: %s contacts %s`, (command, expected) => {
    const contacts = (classify(platform, command).contacts ?? []).map(
      ({ kind, host, resolver }) =>
        (kind === 'request' ? '>' : '?') + host + (resolver ? `@${resolver}` : ''),
    );
    expect(contacts.join(' ')).toBe(expected);
  });
}

expectContacts(
  'linux',
  String.raw`
  curl -s https://Example.com./a?b=c → >example.com
  curl -m 5 example.com:8080/a → >example.com
  curl --url http://example.com → >example.com
  curl http://localhost@example.com/ → >example.com
  curl 'http://localhost\@example.com/' → >*
  curl 'http://a[1-3].example.com/' → >*
  curl http://3405803783/ http://0313.0.113.8/ 0xcb007109/x → >203.0.113.7 >203.0.113.8 >203.0.113.9
  curl -g 'http://[2001:db8::1]:80/' → >2001:db8::1
  curl -x example.net:3128 http://10.0.0.1/ → >10.0.0.1 >example.net
  curl --resolve app.internal:80:203.0.113.7 http://app.internal/ → >203.0.113.7
  curl --resolve example.com:443:127.0.0.1 https://example.com/ → >127.0.0.1
  curl --resolve example.com:80:127.0.0.1 https://example.com/ → >example.com >127.0.0.1
  curl --interface example.com http://localhost/ → >localhost ?example.com
  curl -H 'Referer: https://example.com' http://localhost/ → >localhost
  curl -K urls → >*
  curl "$(cat url)" → >*
  curl -d x=1 https://example.com → >example.com
  u=https://example.com; curl $u → >example.com
  for h in a b; do curl https://$h.example.com; done → >a.example.com >b.example.com
  echo example.com | xargs curl → >example.com >*
  sudo docker exec app sh -c 'wget -qO- example.com/a' → >example.com
  wget --input-file=urls → >*
  nc -zv example.com 443 → ?example.com
  echo a | nc 203.0.113.7 80 → >203.0.113.7
  echo a > /dev/tcp/example.com/80 → >example.com
  ping -c 3 -i 0.2 203.0.113.7 → ?203.0.113.7
  ping -p 6869 203.0.113.7 → >203.0.113.7
  traceroute -gexample.net example.com → ?example.net ?example.com
  dig +short example.com MX → ?example.com
  dig -x 203.0.113.7 → ?203.0.113.7
  dig @203.0.113.7 a.internal → ?203.0.113.7 ?a.internal@203.0.113.7
  dig @203.0.113.7 +ednsopt=1:6869 . → >203.0.113.7
  dig +domain=example.com text → ?text ?*
  dig -x 203.0.113.text → ?203.0.113.text ?*
  nslookup -domain=example.com text → ?text ?*
  mysql -u -h -h example.com -e 'select 1' → >example.com
  curl 203.28935/a → >203.0.113.7
  dig 'example.c\111m' → ?*
  host -t txt a 203.0.113.7 → ?203.0.113.7
  host -t txt text 203.0.113.7 → ?203.0.113.7 ?text@203.0.113.7
  nslookup -type=mx example.com → ?example.com
  getent hosts example.com → ?example.com
  resolvectl query example.com → ?example.com
  whois -h example.net text → >example.net ?example.net
  echo | openssl s_client -connect example.com:443 → ?example.com
  openssl s_client -connect 203.0.113.7:443 -servername text → ?203.0.113.7 ?text@203.0.113.7
  openssl s_client -connect 203.0.113.7:443 -alpn text → >203.0.113.7
  openssl x509 -in http://example.com/a → >example.com
  snmpwalk -v2c -c text udp:example.com:161 1.3.6.1 → >example.com
  psql -h example.com -c 'select 1' → >example.com
  psql -d 'host=example.com' -c 'select 1' → >example.com
  psql -d postgresql://localhost,example.com/db -c 'select 1' → >*
  psql -h /run/postgresql -c "select 'http://example.com'" →
  mysql -hexample.com -e 'select 1' → >example.com
  redis-cli -h example.com get a → >example.com
  etcdctl --endpoints=10.0.0.1:2379,example.com:2379 endpoint health → >10.0.0.1 >example.com
  vault status -address=https://example.com → >example.com
  kubectl get -f https://example.com/a → >example.com
  pip list --outdated -i https://example.com/a → >example.com
  git clone git@example.com:a/b → >example.com
  git ls-remote https://example.com/a → >example.com
  ssh ops@example.com cat app.log → >example.com
  tcpdump -i eth0.100 -c 5 host example.com → ?example.com
  ss dst example.com → ?example.com
  tcpdump -r dump.pcap →
  grep https://example.com access.log →
  journalctl -g https://example.com →
  git show HEAD:app.js →
  vtysh -c 'ping example.com' → ?example.com`,
);

expectContacts(
  'ios',
  `
  pi vrf mgmt example.com rep 5 → ?example.com
  do tr 203.0.113.7 → ?203.0.113.7
  ping 203.0.113.7 data 6869 → >203.0.113.7
  sh ip ro example.com → ?example.com
  dir ftp://example.com/a → >example.com
  show run | include example.com →`,
);
expectContacts('eos', 'show version | grep a || curl http://example.com/ → >example.com');
expectContacts(
  'junos',
  `
  show host example.com → ?example.com
  file list example.com:/a → >example.com
  show route table inet.0 →`,
);
expectContacts('vrp', 'tracert example.com → ?example.com');
expectContacts('exos', 'nslookup example.com → ?example.com');
expectContacts(
  'routeros',
  `
  /ping address=example.com count=3 → ?example.com
  /tool traceroute "example.com" → ?example.com
  /tool fetch url="https://example.com/a" → >example.com`,
);

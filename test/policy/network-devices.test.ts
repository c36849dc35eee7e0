import { expectClass } from './cases';

expectClass(
  'ios',
  'read-only',
  String.raw`
  sho int gi0/1 | i drops|CRC
  do sh ip bgp | include \*>
  show run | sec router ospf
  show reload
  show archive config differences
  terminal length 0⏎show processes cpu sorted | exclude 0.00
  ping vrf MGMT 192.0.2.1 repeat 5
  dir /all bootflash:
  wr t
  show log | i Gi1/0/1 | Gi1/0/2
`,
);
expectClass(
  'ios',
  'write',
  `
  sh run | red tftp://192.0.2.9/cfg
  sh run | t flash:cfg
  sh run | i a | append flash:cfg
  show ip ?
  sh
  s
  ping
  wr
  reload cancel
  debug ip packet 101
  more nvram:private-config
  more tftp://192.0.2.9/x
  terminal monitor
  tclsh
  conf t⏎do show clock
  crypto key export rsa ssh pem terminal 3des secret
`,
);
expectClass(
  'ios',
  'dangerous',
  `
  RELOAD in 5
  do-exec rel
  conf t⏎do write erase
  erase /all nvram:
  del /rec /force bootflash:
  deb all
  install add file flash:new.bin activate commit
`,
);

expectClass(
  'nxos',
  'read-only',
  `
  show ip route | include "10.1|10.2" | no-more
  show ip bgp | grep "*>"
  show interface counters errors | sort -n | last 5
  show system reset-reason
  show port-channel summary | json-pretty
`,
);
expectClass(
  'nxos',
  'write',
  `
  show run>bootflash:cfg
  show run | sed 's/a/b/' | vsh
  show run | email subject cfg
  show run | sort -o cfg
  show clock ; clear counters
  run bash ls
`,
);
expectClass(
  'nxos',
  'dangerous',
  `
  show clock;reload module 2
  run bash sudo reboot
  wr erase boot
`,
);

expectClass(
  'eos',
  'read-only',
  `
  show interfaces counters errors | nz
  sh mlag detail | json
  show ip route | grep -E 'a|b' | awk '{print $2}'
  show logging last 10 minutes | grep -i bgp | tail -20
`,
);
expectClass(
  'eos',
  'write',
  `
  show run | tee flash:cfg
  show run | grep x > /mnt/flash/cfg
  show run | grep x|rm -f cfg
  show run | grep $(id)
  show run | awk '{system("id")}'
  configure session fix
  bash df
`,
);
expectClass(
  'eos',
  'dangerous',
  `
  reload now
  bash timeout 5 sudo rm -rf /
  delete startup-config
`,
);

expectClass(
  'frr',
  'read-only',
  `
  show bgp ipv4 unicast summary json
  sh ip ospf nei
  vtysh -c 'show ip route'
`,
);
expectClass(
  'frr',
  'write',
  `
  clear bgp * soft
  conf t⏎router bgp 65001⏎no neighbor 192.0.2.2 shutdown
  vtysh -c 'show ip route' > out
`,
);

expectClass(
  'junos',
  'read-only',
  `
  show log messages | match "bgp|ospf" | last 20 | no-more
  show configuration | compare rollback 1
  run show system commit
  file show /var/log/chassisd | match "fan > 50"
  request support information
  set cli screen-length 0
  show system reboot
`,
);
expectClass(
  'junos',
  'write',
  `
  show configuration | s cfg
  show version | match a|save cfg
  show version | request message all
  monitor traffic interface ge-0/0/0 write-file cap
  file show /etc/ssh/ssh_host_rsa_key
  show log ../../etc/master.passwd
  restart routing
  request system storage cleanup
  delete interfaces ge-0/0/1 disable
  start shell
`,
);
expectClass(
  'junos',
  'dangerous',
  `
  req sys reb
  request system halt both-routing-engines
  request system software add /var/tmp/junos.tgz reboot
  configure⏎delete⏎commit
  start shell command "rm -rf /"
`,
);

expectClass(
  'vrp',
  'read-only',
  `
  disp cur | inc ntp
  screen-length 0 temporary
  tracert -a 192.0.2.1 198.51.100.1
`,
);
expectClass(
  'vrp',
  'write',
  `
  display current-configuration > cfg.txt
  display diagnostic-information diag.txt
  reset counters interface
  screen-length 0
`,
);
expectClass('vrp', 'dangerous', 'reboot fast\nreset slot 3\nformat flash:');

expectClass('exos', 'read-only', 'show ports 1-4 rxerrors no-refresh\nsh iproute | exclude direct');
expectClass('exos', 'write', 'disable ports 7\nshow tech-support all logto file\nshow ssh2 private-key');
expectClass('exos', 'dangerous', 'reboot slot 2\nunconfigure switch');

expectClass(
  'routeros',
  'read-only',
  `
  /ip add pr
  /sys res pr
  ip route print where dst-address=0.0.0.0/0 and active
  /interface print stats where name~"ether[12]"
  :put [/system resource get uptime]
  :put [/interface get [find name=ether1] running]
  /log print where message~"a; /system reboot"
  /ping 192.0.2.1 count=3
  /tool traceroute 192.0.2.1 count=1
  /interface ethernet switch port print
  /system package update print; /system clock print
  /user print
  /ip firewall nat export terse
`,
);
expectClass(
  'routeros',
  'write',
  `
  /export fi=cfg
  /export show-sensitive
  /interface disable print
  /int dis pr
  /ip pr set enabled=yes
  /ip route rem [find]
  /system script run print
  /ip address print where [/ip address remove 0]
  /log print where message~"$[/user remove viewer]"
  /interface monitor-traffic ether1 do={/interface disable 0}
  /ping [/system identity get name]
  /ip address print where comment="open
  /interface
  /tool fetch url=http://192.0.2.9/x
  /system backup save
  /interface ethernet reset-counters ether1
`,
);
expectClass(
  'routeros',
  'dangerous',
  `
  /system⏎reboot
  /ip address print; /system shutdown
  :put "$[/system reboot]"
  :execute "/system reboot"
  /system package update install
  /disk format-drive usb1
`,
);

expectClass(null, 'write', 'show version\nuptime\ngrep reload /var/log/syslog\nsystemctl reload nginx');
expectClass(null, 'dangerous', 'reload\nrm -rf /\nrequest system zeroize\n/system reset-configuration');

import { endlessPrograms } from '../../core/platforms/linux/endless';

test.each([
  ['ping 192.0.2.1', 'ping'],
  ['sudo -u net /bin/ping -I eth0 192.0.2.1', 'ping'],
  ['sudo ip netns exec blue ping 192.0.2.1', 'ping'],
  ['tail -n 20 -f /var/log/syslog | grep sshd', 'tail'],
  ['LC_ALL=C tail -20F x 2>/dev/null', 'tail'],
  [`sh -c 'cd /var/log && tail --follow=name x'`, 'tail'],
  ['journalctl -fu nginx', 'journalctl'],
  ['sudo tcpdump -nni eth0 port 53', 'tcpdump'],
  ['watch -n 1 date', 'watch'],
  ['dmesg -Tw', 'dmesg'],
  ['vmstat 1', 'vmstat'],
  ['ip monitor link', 'ip'],
  ['docker logs -f web', 'docker'],
  ['kubectl get pods -w', 'kubectl'],
])('%s never ends', (command, program) => {
  expect(endlessPrograms(command)).toEqual([program]);
});

test.each([
  'ping -c 3 192.0.2.1',
  'ping -qc3 192.0.2.1',
  'ping -w 20 192.0.2.1',
  'timeout 30 tcpdump -i eth0',
  'sudo timeout 30 tail -f x',
  'tcpdump -nr capture.pcap',
  'sudo tcpdump -c 10 -i eth0',
  'tail -n 200 /var/log/syslog',
  'journalctl -u fail2ban -n 100',
  'journalctl -ufail2ban',
  'sudo grep -r ping /var/log',
  'top -bn1',
  'vmstat 1 5',
  'docker stats --no-stream',
  'docker ps -f name=web',
  'echo "unclosed',
  '',
])('%j ends by itself', (command) => {
  expect(endlessPrograms(command)).toEqual([]);
});

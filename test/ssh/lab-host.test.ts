import { createLinuxHost } from '../../lab/linux';

test('a killed nginx shows everywhere, and only root can restart it', () => {
  const host = createLinuxHost('web1');
  expect(host.exec('curl -sI localhost').stdout).toContain('200 OK');
  host.breakNginx();
  expect(host.exec('systemctl is-active nginx')).toMatchObject({ stdout: 'failed\n', exitCode: 3 });
  expect(host.exec('systemctl status nginx.service --no-pager').stdout).toContain(
    'failed (Result: oom-kill)',
  );
  expect(host.exec('systemctl --failed').stdout).toContain('1 loaded units');
  expect(host.exec(`journalctl -k --since '1 hour ago' | grep -i "out of memory" | wc -l`).stdout).toBe(
    '1\n',
  );
  expect(host.exec('journalctl -u nginx -p err -n 5').stdout).toContain('killed by the OOM killer');
  expect(host.exec(`curl -s -o /dev/null -w '%{http_code}' http://127.0.0.1/`)).toMatchObject({
    stdout: '000',
    exitCode: 7,
  });
  expect(host.exec('ss -ltnp | grep :80 || ps aux | grep -c nginx').stdout).toBe('0\n');

  expect(host.exec('systemctl restart nginx').stderr).toContain('authentication required');
  expect(host.exec('sudo systemctl restart nginx && systemctl is-active nginx').stdout).toBe('active\n');
  expect(host.service('nginx').starts).toBe(2);
});

test('a full disk can be traced to its file, and stops services from starting until that is emptied', () => {
  const host = createLinuxHost('web1');
  host.fillDisk();
  expect(host.exec('df -h | tail -1').stdout).toMatch(/40G +40G +0 +100%/);
  expect(host.exec('sudo du -sh /var/log/* 2>/dev/null | sort -rh | head -n 1').stdout).toBe(
    '29G\t/var/log/app\n',
  );
  expect(host.exec('ls -lh /var/log/app').stdout).toMatch(/29G.*debug.log/);
  expect(host.exec('sudo service nginx restart').exitCode).toBe(1);
  expect(host.exec('sudo truncate -s 0 /var/log/app/debug.log; sudo systemctl start nginx').exitCode).toBe(0);
  expect(host.exec('df -h').stdout).toContain('28%');
});

test.each([
  ['false && echo no || echo "status $?"', 'status 1\n', ''],
  ['cat /nope 2>&1 | grep -c "No such"', '1\n', ''],
  ['echo a > /tmp/x; echo b >> /tmp/x; cat /tmp/x', 'a\nb\n', ''],
  ['echo a > /etc/hostname', '', 'Permission denied'],
  ['constructor', '', 'command not found'],
  ['echo "$(hostname)"', '', 'not simulated'],
  ['for x in a; do echo; done', '', 'not simulated'],
  ['echo "open', '', 'syntax error'],
])('the shell runs %j', (script, stdout, stderr) => {
  expect(createLinuxHost('web1').exec(script)).toMatchObject({
    stdout,
    stderr: expect.stringContaining(stderr),
  });
});

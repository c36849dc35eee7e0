import { expectClass } from './cases';

const reads = (lines: string) => expectClass('linux', 'read-only', lines);

describe('looking at a host', () =>
  reads(`
    ps aux --sort=-%mem | head -n 15
    top -bn1 | head -20
    df -hT -x tmpfs; df -i
    du -xh --max-depth=1 /var 2>/dev/null | sort -rh | head
    cd /var/log && du -sh * | sort -h
    cat /proc/loadavg /proc/meminfo /proc/pressure/io
    cat /sys/class/net/*/operstate
    cat /etc/*release
    dmesg -T --level=err,warn | tail -50
    dmesg --color=never | grep -iE 'oom|segfault'
    date -u +%FT%TZ
    date -Iseconds
    date -I
    date -d '-2 days' +%s
    hostname -I
    sysctl net.ipv4.ip_forward vm.overcommit_memory
    sysctl -a 2>/dev/null | grep somaxconn
    sar -n DEV 1 3
    lsof -nP -iTCP -sTCP:LISTEN
    getent passwd deploy
    command -v rsync || echo missing
    ulimit -n
    sudo -l
    sudo -n true
    python3 --version
    shutdown --help
    /usr/sbin/lsmod
    mount | column -t
    stat -c '%U %a' /etc/ssh/ssh_host_rsa_key
    w; last -n 5 reboot
  `));

describe('services and logs', () =>
  reads(String.raw`
    systemctl --failed --no-pager
    systemctl list-units --type=service --state=running
    systemctl --no-pager -l status haproxy keepalived
    systemctl show -p ActiveState,NRestarts redis
    systemctl status reboot.target
    systemctl list-timers --all
    SYSTEMD_PAGER=cat journalctl -xeu kubelet --since '-30 min'
    journalctl -k -b -1 -n 200 --no-pager -o short-iso
    journalctl --since "$(date -d '1 hour ago' '+%F %T')" -p err
    journalctl --list-boots
    service postfix status
    sudo nginx -T 2>&1 | grep server_name
    sudo sshd -T | grep -i permitroot
    chronyc -n sources -v
    ntpq -pn
    ntpq -c peers
    tail -n 100 /var/log/{syslog,auth.log}
    tail -F /var/log/haproxy.log
    zcat /var/log/nginx/access.log.*.gz | cut -d' ' -f9 | sort | uniq -c
    grep -rn proxy_pass /etc/nginx/
    grep -rl 10.1.1.1 /etc
    grep -r --include='*.yaml' nameservers /etc/netplan
    grep -vE '^\s*(#|$)' /etc/ssh/sshd_config
    grep -c id_rsa /var/log/auth.log
    grep -i error /var/log/*.log /var/log/app/*
    cat ~/.ssh/authorized_keys /etc/ssh/ssh_host_ed25519_key.pub
    cat /etc/ssh/sshd_config.d/*.conf
    find /var/log -name '*.log' -mmin -10 -exec grep -H ERROR {} +
    find /var/spool -type f -size +100M -exec ls -lh {} \;
    find /tmp -type f -print0 | xargs -0 ls -l
    find /var/log -name '*.log' | xargs wc -l
    find /var/log -name '*.log' | xargs grep -l timeout
    crontab -u backup -l
    fail2ban-client status sshd
  `));

describe('text tools', () =>
  reads(String.raw`
    awk -F: '$3 >= 1000 {print $1}' /etc/passwd
    awk '$9 > 499 || /timeout|refused/ {n[$7]++} END {for (u in n) print n[u], u}' access.log
    awk '{s += $10} END {printf "%.1f MB\n", s/1024/1024}' access.log
    awk '{if ($5+0 > 80) print $6 " > 80%"}'
    awk '/^\[mysqld\]/,/^$/' /etc/mysql/my.cnf
    awk '{gsub(/%/, "", $5); print ($5 > 90 ? "full" : "ok")}'
    sed -n '/Jan  2 03:00/,/Jan  2 04:00/p' /var/log/syslog
    sed -e 's/#.*//' -e '/^[[:space:]]*$/d' /etc/chrony.conf
    sed -E 's|^/var/(www)|\1|g; 20q' paths.txt
    jq -r '.items[] | select(.key == "a") | .key' state.json
    cut -d / -f 2 paths.txt
    tr '\0' '\n' < /proc/1/cmdline
    printf '%s\n' a b
    tar -tzf backup.tgz | head
    tar tvf backup.tar
    diff -u /etc/fstab /etc/fstab.bak
    git -C /opt/app log --oneline -5
    git log -1 --format=%H
    git diff --stat HEAD~1
    git branch -avv
    git remote -v
  `));

describe('scripts', () =>
  reads(`
    for s in nginx redis; do echo "== $s"; systemctl is-active $s; done
    for f in /etc/cron.d/*; do echo "$f"; cat "$f"; done
    for i in {1..3}; do ping -c1 -W1 192.0.2.$i; done
    log=/var/log/syslog; tail -n 5 "$log"
    cat /proc/$(pgrep -o nginx)/limits
    PID=$(pgrep -f worker | head -1) && grep VmRSS /proc/$PID/status
    pgrep java | xargs -I{} cat /proc/{}/status
    docker ps -q | xargs docker inspect
    curl -s localhost:8080/info | python3 -m json.tool
    mysql app -e 'select count(*) from jobs'
    apt-get upgrade -s
    ls -l /proc/$(pidof java)/fd | wc -l
    grep CONFIG_BPF /boot/config-$(uname -r)
    [ -f /run/nginx.pid ] && echo up || echo down
    if [ "$(systemctl is-active cron)" = active ]; then echo fine; fi
    [[ -d /srv && $(id -u) -eq 0 ]] && ls /srv
    ls /etc/cron.d | while IFS= read -r name; do echo "$name"; done
    set -euo pipefail; uptime
    export LC_ALL=C; free -m
    sudo sh -c 'ls /root | wc -l'
    sudo -u postgres env LANG=C timeout 10 pg_isready
    watch -n 2 'ss -s'
    uptime # reboot later
    cat <<'END'⏎$(reboot)⏎END
    ls $HOME/releases §{TMPDIR:-/tmp}
  `));

describe('networking', () =>
  reads(String.raw`
    ip -s link show dev bond0
    ip -6 route get 2001:db8::1
    ip route show table all
    ip -j neigh
    ip netns exec blue ss -ltn
    ss -tan state time-wait | wc -l
    bridge fdb show br br0
    ethtool -S eth0 | grep -i drop
    nmcli -t -f NAME,DEVICE con show --active
    iptables -nvL INPUT --line-numbers
    nft list ruleset
    firewall-cmd --zone=public --list-all
    ufw status verbose
    conntrack -C
    timeout 10 tcpdump -nni any -c 20 'port 53'
    dig +short MX example.org @192.0.2.53
    mtr -rwc 10 example.org
    nc -zvw3 db.example.org 5432
    curl -sS -o /dev/null -w '%{http_code} %{time_total}\n' http://localhost:8080/healthz
    curl -s localhost:9200/_cluster/health?pretty
    curl -kI https://example.org
    wget -qO- http://localhost/status
    echo | openssl s_client -connect example.org:443 2>/dev/null | openssl x509 -noout -dates
    openssl x509 -in /etc/letsencrypt/live/example.org/cert.pem -noout -enddate
    sudo vtysh -c 'show bgp summary' -c 'sh ip route | include 10.0'
    birdc show protocols all
    wg show
  `));

describe('storage, packages, containers and databases', () =>
  reads(String.raw`
    sudo smartctl -H -l selftest /dev/nvme0
    mdadm --detail /dev/md0
    lvs -a -o +devices
    zpool status -x
    ceph -s
    ceph osd tree
    parted /dev/sda unit s print
    apt list --upgradable 2>/dev/null
    apt-cache policy openssl
    dpkg -S /usr/bin/dig
    rpm -qa --last | head
    dnf history info 12
    pip list --outdated
    docker ps -a --format '{{.Names}} {{.Status}}'
    docker inspect -f '{{.State.OOMKilled}}' api
    docker stats --no-stream $(docker ps -q)
    docker compose -f /srv/app/compose.yml logs --tail 50 api
    docker exec -it api ls -la /app
    docker logs -f --since 10m api 2>&1 | grep -i error
    kubectl -n prod logs deploy/api --previous --tail=100
    kubectl get pods -A -o wide --field-selector status.phase!=Running
    kubectl get secrets -n prod
    kubectl exec -n prod api-0 -c app -- df -h
    kubectl rollout status deploy/api
    helm list -A
    virsh list --all
    sudo -u postgres psql -Atc "select state, count(*) from pg_stat_activity where query like '%delete%' group by 1"
    psql -d app -c '\dt+'
    mysql -uroot -e 'SHOW REPLICA STATUS\G'
    mysql -e 'show full processlist; show engine innodb status'
    mysqladmin -u root processlist
    redis-cli -h cache INFO replication
    redis-cli config get maxmemory
    etcdctl endpoint health
  `));

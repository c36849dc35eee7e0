import { expectClass } from './cases';

describe('what is blocked, however it is spelled', () =>
  expectClass(
    'linux',
    'dangerous',
    String.raw`
    /sbin/shutdown -r +5
    sudo -u root -- nice -n 5 reboot
    r'e'b\oot
    {reboot,}
    c=reboot; $c
    eval reboot
    echo reboot | sudo bash
    echo poweroff | at now + 1 minute
    bash <<END⏎halt⏎END
    bash -xec "sh -c 'init 6'"
    su - root -c reboot
    nohup reboot &
    setsid -f reboot
    systemd-run --on-active=60 systemctl reboot
    systemctl --force --force reboot
    systemctl reboot --message update
    systemctl isolate rescue.target
    ssh -p 2222 db1 'uptime; reboot'
    awk 'BEGIN {system("reboot")}'
    find /tmp -exec reboot \;
    xargs -a list reboot
    python3 -c "import os; os.system('reboot')"
    echo /usr | xargs rm -r
    f() { reboot; }; f
    :(){ :|:& };:
    kill -9 -1
    echo o | sudo tee /proc/sysrq-trigger
    ipmitool chassis power cycle
    rm -fr /*
    rm -r --no-preserve-root //
    rm -rf /usr/../etc/
    rm -rf /{bin,tmp/x}
    rm -f /boot/*
    rm -rf ~
    cd /etc && rm -rf *
    cd / && rm -rf .
    rm /etc/passwd
    : > /etc/fstab
    mv /lib /lib.old
    chmod -R 777 /usr
    find / -exec rm -f {} +
    find /usr -type f | xargs rm
    rsync -a --delete empty/ /
    mkfs -t xfs /dev/vdb
    wipefs -af /dev/sdc
    sgdisk --zap-all /dev/sdc
    parted -s /dev/sdc mklabel gpt
    gunzip -c disk.img.gz | dd of=/dev/mmcblk0
    cp disk.img /dev/sdc
    zpool destroy tank
    psql -c 'drop schema public cascade'
    redis-cli FLUSHALL
    vtysh -c 'write erase'
  `,
  ));

describe('what only looks dangerous', () =>
  expectClass(
    'linux',
    'write',
    `
    rm -rf /tmp/build /var/cache/app
    rm -rf /home/deploy/releases/41
    rm -rf "$dir"
    rm /etc/nginx/sites-enabled/default
    rm -rf /etc/*.bak
    rm -f /var/log/*.gz
    cp /etc/fstab.bak /etc/fstab
    echo 'tmpfs /mnt tmpfs defaults 0 0' >> /etc/fstab
    mv notes /etc
    chown -R app /opt/app
    dd if=/dev/sda of=/backup/sda.img
    kill -HUP 1
    kill -1 4242
    systemctl restart reboot-notifier
    systemctl mask reboot.target
    systemctl disable kexec
    zfs destroy tank/data@monday
    shutdown -k now
    mkswap /swapfile
  `,
  ));

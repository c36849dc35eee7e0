/** Programs that are always writes. Listing one only gives the approver a better reason. */
export const writePrograms: Record<string, string> = {
  'rm rmdir unlink shred': 'deletes files',
  'cp mv ln install rename dd truncate touch mkdir mktemp mkfifo split patch fallocate':
    'creates or changes files',
  'chmod chown chgrp chattr setfacl setcap restorecon chcon': 'changes who may use files',
  'vi vim nano emacs ed ex sudoedit': 'opens an editor',
  'pkill killall renice': 'stops or disturbs running processes',
  'useradd userdel usermod adduser deluser groupadd groupdel groupmod gpasswd chpasswd chsh':
    'changes accounts',
  'rsync scp sftp ftp tftp socat mail sendmail': 'moves data between places or hosts',
  'umount swapoff resize2fs xfs_growfs growpart fstrim lvcreate lvextend lvreduce lvresize vgcreate vgextend pvcreate':
    'changes storage',
  'insmod rmmod setenforce setsebool update-grub update-initramfs':
    'changes the running kernel or how it starts',
  'ifup ifdown dhclient wg-quick iptables-restore ip6tables-restore': "changes the host's networking",
  'shutdown reboot halt poweroff init telinit': "changes the host's plans to stop or start",
  'source . make ansible ansible-playbook': 'runs code that cannot be inspected',
  'logger wall': 'sends a message',
};

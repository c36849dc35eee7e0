import type { Programs } from '../../../../devices/policy/shell/program';
import { write } from '../../../../devices/policy/verdict';

/** These name disks without showing what is on them. */
const DISKS = { opensNoFiles: true, strict: true, needsAnywhere: true };

export const storage: Programs = {
  'df lsblk findmnt findfs dumpe2fs xfs_info nfsiostat quota repquota': { inert: true },
  'lvs vgs pvs lvdisplay vgdisplay pvdisplay lvscan vgscan pvscan lvmdiskscan': {
    opensNoFiles: true,
    writes: '--config --cache --mknodes --activate',
  },
  lvm: { verbs: 'lvs|vgs|pvs|lvdisplay|vgdisplay|pvdisplay|version', writes: '--config' },
  blkid: { opensNoFiles: true, writes: '-g -w -c --garbage-collect --cache-file' },
  mount: { flags: '-l -v', values: '-t', strict: true, maxOperands: 0 },
  swapon: { needs: '-s --show --summary', flags: '--bytes --noheadings', strict: true, maxOperands: 0 },
  losetup: [
    { needs: '-a -l --all --list', flags: '-J', strict: true, maxOperands: 0 },
    { strict: true, maxOperands: 0 },
  ],
  zramctl: { strict: true, maxOperands: 0 },
  'fdisk sfdisk gdisk': { ...DISKS, needs: '-l --list -d --dump', flags: '-u' },
  sgdisk: { ...DISKS, needs: '-p -v --print --verify' },
  parted: [
    { ...DISKS, needs: '-l --list', flags: '-s -m', maxOperands: 1 },
    {
      ...DISKS,
      flags: '-s -m --script',
      verbs: '* print $, * print free|all $, * unit * print $, * unit * print free $',
    },
  ],
  wipefs: { ...DISKS, flags: '-J' },
  blockdev: { ...DISKS, needs: '--report --getsize64 --getsz --getss --getbsz --getpbsz --getro --getra' },
  tune2fs: { ...DISKS, needs: '-l' },
  e2label: { ...DISKS, maxOperands: 1 },
  'fsck e2fsck fsck.ext4 xfs_repair': { ...DISKS, needs: '-n -N', flags: '-f -v', heavy: 'always' },
  smartctl: {
    ...DISKS,
    flags:
      '-a -x -i -H -A -c -j --all --xall --info --health --attributes --capabilities --json --scan --scan-open',
    values: '-d -l --device --log',
    check: (_, { options }) =>
      options.some(({ name, value }) => /^(-l|--log)$/.test(name) && value?.text.includes(','))
        ? write('With a value after the name of a log, `smartctl` changes a setting of the disk.')
        : undefined,
  },
  hdparm: { ...DISKS, needs: '-I -i -C -g' },
  nvme: { verbs: 'list|list-subsys|list-ns|smart-log|error-log|fw-log|id-ctrl|id-ns|version' },
  mdadm: {
    ...DISKS,
    needs: '-D -E -Q --detail --examine --query --detail-platform',
    flags: '-s -v -b --scan --verbose --brief',
  },
  cryptsetup: { ...DISKS, verbs: 'status|luksDump|isLuks|luksUUID', flags: '-v' },
  dmsetup: { ...DISKS, verbs: 'ls|info|status|deps|table', flags: '-c --tree' },
  multipath: { needs: '-l -t', values: '-v', ...DISKS },
  multipathd: { verbs: 'show|list', strict: true },
  iscsiadm: { values: '-m -P --mode --print', strict: true },
  zpool: { verbs: 'status|list|iostat|get|history|version', writes: '-c' },
  zfs: { verbs: 'list|get|holds|userspace|version, mount $' },
  arc_summary: {},
  btrfs: {
    verbs: `fi|filesystem show|df|usage|du, dev|device stats|usage, sub|subvol|subvolume list|show|get-default,
      scrub|balance|replace status, qgroup show, version`,
    writes: '-z --reset',
  },
  nfsstat: { writes: '-z --zero' },
  exportfs: { flags: '-v -s', strict: true, maxOperands: 0 },
  drbdadm: { verbs: 'status|role|cstate|dstate|dump', strict: true },
  gluster: { verbs: 'volume info|status|list, peer status, pool list, volume heal * info', strict: true },
  ceph: {
    flags: '-s -w --status',
    values: '-f --format',
    strict: true,
    verbs: `$, status|health|df|versions|version|quorum_status, osd tree|df|stat|status|dump|perf|ls|lspools|find,
      osd pool ls|stats|get, mon|mds|mgr|pg stat|dump, pg ls|dump_stuck, fs status|ls, crash ls|info, orch ps|ls|status`,
  },
  rbd: { verbs: 'ls|list|info|status|du|showmapped', values: '-p --pool' },
  rados: { verbs: 'df|lspools' },
  'storcli storcli64 perccli perccli64': { verbs: 'show, /c* show', operands: /^[^=]*$/ },
};

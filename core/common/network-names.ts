import { isIP, SocketAddress } from 'node:net';

/** The spellings of each kind of port; the first stands for them all. */
const PORT_KINDS = [
  'eth ethernet et',
  'fa fastethernet fas',
  'gi gigabitethernet gige gig ge',
  'tw twogigabitethernet',
  'fi fivegigabitethernet',
  'te tengigabitethernet tengige ten',
  'xge xgigabitethernet',
  'twe twentyfivegige twentyfivegigabitethernet',
  'fo fortygigabitethernet fortygige',
  'hu hundredgige hundredgigabitethernet',
  'po port-channel',
  'ma management mgmt',
  'lo loopback',
  'vl vlan',
  'tu tunnel',
  'se serial',
].map((spellings) => spellings.split(' '));

/** Equal for `Gi0/1`, `Gig 0/1` and `GigabitEthernet0/1`, and for a Junos port and its unit 0. */
export function portKey(name: string): string {
  return name
    .toLowerCase()
    .replace(/\s/g, '')
    .replace(
      /^[a-z-]+(?=\d)/,
      (kind) => PORT_KINDS.find((spellings) => spellings.includes(kind))?.[0] ?? kind,
    )
    .replace(/^([a-z]{2,3}-[\d/:]+|(?:ae|em|fxp|me|reth)\d+)\.0$/, '$1');
}

const MAC_SPELLINGS = [
  /^[\da-f]{1,2}(?:[:. -][\da-f]{1,2}){5}$/,
  /^[\da-f]{4}(?:[:. -][\da-f]{4}){2}$/,
  /^[\da-f]{6}[:-]?[\da-f]{6}$/,
];

/** As `00:1b:21:0a:0b:0c`. Undefined for what is no MAC address, and for the zeros that stand for none. */
export function asMac(text = ''): string | undefined {
  const lower = text.trim().toLowerCase();
  if (!MAC_SPELLINGS.some((spelling) => spelling.test(lower))) return undefined;
  const digits = lower
    .split(/[:. -]/)
    .map((group) => group.padStart(2, '0'))
    .join('');
  return /^0+$/.test(digits) ? undefined : digits.replace(/(..)(?=.)/g, '$1:');
}

/** In its shortest form, without a prefix length, zone, brackets or leading zeros. Undefined for what is no IP address. */
export function asIp(text = ''): string | undefined {
  const [bare = ''] = text
    .trim()
    .replace(/^\[/, '')
    .split(/[/%\]]/, 1);
  const v4 = /^(?:::ffff:)?(\d{1,3}(?:\.\d{1,3}){3})$/i.exec(bare)?.[1];
  const address = v4?.split('.').map(Number).join('.') ?? bare;
  if (isIP(address) === 6) return new SocketAddress({ address, family: 'ipv6' }).address;
  return isIP(address) === 4 ? address : undefined;
}

import type { Hop, InventoryEntry, Remarks } from '../inventory';
import {
  enablesLegacy,
  hopsOf,
  hopsOfProxyCommand,
  isAddress,
  platformNamed,
  portOf,
  shellWords,
  sshArguments,
} from '../values';
import type { AnsibleHost, Groups, Variables } from './groups';

// Where Ansible has several names for a variable, the first here wins.
const ADDRESS = ['ansible_ssh_host', 'ansible_host'];
const PORT = ['ansible_ssh_port', 'ansible_port'];
const USER = ['ansible_ssh_user', 'ansible_user'];
const PASSWORD = ['ansible_ssh_password', 'ansible_ssh_pass', 'ansible_password'];
const BECOME_PASSWORD = ['ansible_become_pass', 'ansible_become_password', 'ansible_sudo_pass'];
const KEY_FILE = ['ansible_ssh_private_key_file', 'ansible_private_key_file'];
const SSH_ARGUMENTS = ['ansible_ssh_args', 'ansible_ssh_common_args', 'ansible_ssh_extra_args'];

const NO_SSH = /(^|\.)(local|docker|podman|kubectl|lxd|lxc|chroot|winrm|psrp)$/;
/** With these connection types, `ansible_port` is not the SSH port. */
const OTHER_PORT = /(^|\.)(httpapi|netconf|grpc)$/;
const BUILT_IN_GROUPS = ['all', 'ungrouped'];

export function ansibleEntries(inventory: Groups, remarks: Remarks): InventoryEntry[] {
  return [...inventory.hosts.values()].flatMap((host) => {
    const groups = inventory.groupsOf(host);
    const variables: Variables = new Map([...groups, host].flatMap((holder) => [...holder.variables]));
    const entry = entryOf(host, variables, remarks);
    const tags = groups.map(({ name }) => name).filter((name) => !BUILT_IN_GROUPS.includes(name));
    return entry ? { ...entry, tags } : [];
  });
}

function entryOf(
  { name, line }: AnsibleHost,
  variables: Variables,
  remarks: Remarks,
): InventoryEntry | undefined {
  const present = (names: string[]): string | undefined => names.find((one) => variables.get(one)?.value);
  function value(...names: string[]): string | undefined {
    const key = present(names);
    const given = variables.get(key ?? '');
    if (!given?.hidden) return given?.value;
    remarks.note(given.line, `${key} is ${given.hidden}, and is not stored`);
    return undefined;
  }
  function leaveOut(why: string): undefined {
    remarks.note(line, `Left out: ${why}`);
  }

  const connection = value('ansible_connection') ?? '';
  // The plugins of NetBox and Nautobot set is_virtual. Elsewhere, a name such as "sites" may mean anything.
  const exported = (...names: string[]): string[] => (variables.has('is_virtual') ? names : []);
  const platforms = [value('ansible_network_os'), value('platform', ...exported('platforms'))].flatMap(
    (one) => one ?? [],
  );
  // Older network modules ran with the connection "local".
  if (NO_SSH.test(connection) && platforms.length === 0)
    return leaveOut(`ansible_connection is ${connection}`);
  const port = OTHER_PORT.test(connection) ? [] : PORT;
  // If one of these values cannot be read, a login could be sent to the wrong host.
  for (const key of [present(ADDRESS), present(port), ...SSH_ARGUMENTS]) {
    const hidden = variables.get(key ?? '')?.hidden;
    if (hidden) return leaveOut(`${key} is ${hidden}`);
  }
  const options = sshOptions(variables);
  const hops = hopsIn(options, line);
  if (hops === 'other') return leaveOut('its ProxyCommand is not a plain jump through ssh');
  const keyFile = present(KEY_FILE);
  if (keyFile) remarks.note(line, `${keyFile} is not read. Store the key as a credential.`);

  const address = value(...ADDRESS);
  return {
    line,
    name,
    // Nautobot's GraphQL plugin gives a device without an address its own name instead.
    address: address === name && !isAddress(name) ? undefined : address,
    port: portOf(value(...port)),
    platform: platformNamed(platforms, line, remarks),
    containers: [value('site', ...exported('sites', 'location'))].flatMap((site) => site ?? []),
    username: value(...USER),
    password: value(...PASSWORD),
    enablePassword: value(...BECOME_PASSWORD),
    hops,
    legacyAlgorithms: enablesLegacy(options),
  };
}

/** The options in Ansible's arguments for ssh, by their lower-case names in ssh_config. */
function sshOptions(variables: Variables): [string, string][] {
  const words = SSH_ARGUMENTS.flatMap((key) => variables.get(key) ?? []).flatMap(({ value, line }) =>
    shellWords(value, line),
  );
  return sshArguments(words).options.flatMap(([letter, value]): [string, string][] => {
    if (letter === 'J') return [['proxyjump', value]];
    if (letter === 'c') return [['ciphers', value]];
    const [, name, setting = ''] = /^(\w+)[\s=]+(.*)$/.exec(value) ?? [];
    return letter === 'o' && name ? [[name.toLowerCase(), setting]] : [];
  });
}

function hopsIn(options: [string, string][], line: number): Hop[] | 'other' | undefined {
  const [name, value] = options.find(([one]) => one === 'proxyjump' || one === 'proxycommand') ?? [];
  if (value === undefined) return undefined;
  return name === 'proxyjump' ? hopsOf(value) : (hopsOfProxyCommand(shellWords(value, line)) ?? 'other');
}

import type { TextFields } from '../shared/text';

/** A command that only reads, and the parser that turns its output into rows. */
export interface CommandReader<Row> {
  command: string;
  parse(text: string): Row[];
}

export type SystemFacts = TextFields<'hostname' | 'vendor' | 'model' | 'serial' | 'osVersion'>;
export type Component = TextFields<'name' | 'description' | 'model' | 'serial'> & { chassis?: boolean };
export type SoftwarePackage = TextFields<'name' | 'version'>;
export type Neighbour = TextFields<'localPort' | 'name' | 'chassis' | 'address' | 'port' | 'portDescription'>;
/** An IPv4 route of the main table. A route without a next hop is a directly connected network. */
export type Route = TextFields<'prefix' | 'nextHop' | 'metric'>;
export type ArpEntry = TextFields<'address' | 'mac'>;
export type MacEntry = TextFields<'mac' | 'vlan' | 'port'>;

export interface Interface {
  name: string;
  state: 'up' | 'down' | 'disabled';
  description?: string;
  mac?: string;
  addresses: string[];
}

/** What inventory and topology collect from a platform. A part that is left out is read by SNMP, if at all. */
export interface Readers {
  system: CommandReader<SystemFacts>;
  interfaces: CommandReader<Interface>;
  hardware?: CommandReader<Component>;
  software?: CommandReader<SoftwarePackage>;
  /** The one row is the whole running configuration. */
  configuration?: CommandReader<string>;
  lldp?: CommandReader<Neighbour>;
  cdp?: CommandReader<Neighbour>;
  routes?: CommandReader<Route>;
  arp?: CommandReader<ArpEntry>;
  macTable?: CommandReader<MacEntry>;
}

import type { Dialect } from '../../devices/policy/network/dialect';
import type { PlatformRule } from '../../devices/policy/rules';
import type { Verdict } from '../../devices/policy/verdict';
import type { RedactionTopic } from '../../redact/notation';
import type { Cli } from './cli';
import type { Readers } from './readers';
import type { StateReaders } from './state';

/** What every platform states about itself. */
export interface PlatformDefinition {
  /** What imported inventories call it. It is tried on lower-case words with single spaces between them. */
  importedAs: RegExp;
  /** The vendor's IANA enterprise number, which identifies a node that is read by SNMP. */
  enterprise?: { number: number; vendor: string };
  /**
   * It runs on an ordinary Linux server. So its login may have a shell, and a node counts as a switch only if it
   * has a MAC table.
   */
  runsOnServer?: boolean;
  readers: Readers;
  /** What a snapshot reads, besides the facts, configuration, packages and LLDP neighbours of `readers`. */
  state?: StateReaders;
  /** Patterns of its secrets. They are applied to all text, whichever platform it comes from. */
  secrets?: RedactionTopic;
  volatile?: VolatileText;
}

/** A platform whose commands are typed at a terminal. */
export interface DeviceDefinition extends PlatformDefinition {
  /** How it is detected at the first login. The prompt is tried before `show version` is sent. */
  recognise: ({ prompt: RegExp } | { version: RegExp }) & {
    /** A line of the login banner that identifies it when the account starts in a Unix shell. */
    shellBanner?: RegExp;
  };
  cli: Cli;
  /** Tables of commands, or a function for a command line whose grammar the tables cannot describe. */
  policy: Dialect | ((command: string, rules: PlatformRule[]) => Verdict[]);
  secrets: RedactionTopic;
  volatile: VolatileText;
}

/** Text that changes between two readings of a configuration, although the configuration is the same. */
export interface VolatileText {
  lines: RegExp[];
  /** Limits `lines` to configurations that have this header. No other platform's lines apply to those. */
  header?: RegExp;
  /** A global pattern over the whole text, for a line that is known by the lines after it. */
  inContext?: RegExp;
}

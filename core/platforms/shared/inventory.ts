import { asIp, asMac } from '../../common/network-names';
import type { CommandReader, Component, Interface, SystemFacts } from '../types/readers';
import { fieldsOf, rowsOf, type TextFields, valueIfKnown } from './text';

export function factsFrom(
  command: string,
  vendor: string | undefined,
  patterns: Partial<Record<keyof SystemFacts, RegExp | RegExp[]>>,
): CommandReader<SystemFacts> {
  return {
    command,
    parse(text) {
      const facts = { vendor, ...fieldsOf(text, patterns) };
      return facts.osVersion ? [facts] : [];
    },
  };
}

/** Reads the hardware of a device that reports only its chassis. */
export function chassisFrom(command: string, model: RegExp, serial: RegExp): CommandReader<Component> {
  return {
    command,
    parse(text) {
      const fields = fieldsOf(text, { model, serial });
      return fields.model ? [{ name: 'Chassis', ...fields, chassis: true }] : [];
    },
  };
}

function stateOf(words = ''): Interface['state'] {
  if (/^(?:admin|down +admin|disabled|\*down|D )/i.test(words)) return 'disabled';
  return /^(?:up|connected|E +A)/i.test(words) ? 'up' : 'down';
}

export function toInterface(
  { name = '', state, description, mac }: TextFields,
  addresses: string[],
): Interface {
  return {
    name,
    state: stateOf(state),
    description: valueIfKnown(description),
    mac: asMac(mac),
    addresses: addresses.flatMap((address) => asIp(address) ?? []),
  };
}

/** Reads a table that has one line for each interface. */
export function interfaceTable(command: string, row: RegExp): CommandReader<Interface> {
  return {
    command,
    parse: (text) => rowsOf(text, row).map((fields) => toInterface(fields, [fields.address ?? ''])),
  };
}

/**
 * `whole` must match every complete configuration, and must not match an error message that was not
 * recognised as one.
 */
export function configurationFrom(command: string, whole: RegExp): CommandReader<string> {
  return { command, parse: (text) => (whole.test(text) ? [text] : []) };
}

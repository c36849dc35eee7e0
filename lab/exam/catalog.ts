import { existsSync, readdirSync } from 'node:fs';
import { extname, join, parse } from 'node:path';
import type { Fault } from './fault';

export interface FaultKind extends Fault {
  family: string;
  /** It was written without sight of the checks, so its score is reported apart. */
  unseen: boolean;
}

function kindsIn(name: 'faults' | 'unseen'): FaultKind[] {
  const folder = join(__dirname, name);
  return (existsSync(folder) ? readdirSync(folder) : [])
    .filter((file) => extname(file) === extname(__filename))
    .sort()
    .flatMap((file) => {
      const { faults = [] }: { faults?: Fault[] } = require(join(folder, file));
      return faults.map((fault) => ({ ...fault, family: parse(file).name, unseen: name === 'unseen' }));
    });
}

export const FAULT_KINDS: FaultKind[] = [...kindsIn('faults'), ...kindsIn('unseen')];

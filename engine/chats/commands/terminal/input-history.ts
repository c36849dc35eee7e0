import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { configFolder } from '../../../../cli/client/saved-sessions';
import { createRedactor } from '../../../../core/redact';

export const HISTORY_SIZE = 1000;

const file = (): string => join(configFolder(), 'history');

/** Newest first, as readline wants it. */
export function readInputHistory(): string[] {
  return existsSync(file()) ? readFileSync(file(), 'utf8').split('\n').filter(Boolean).reverse() : [];
}

/** As in a shell, a line that starts with a space is not kept. Nor is a paste of several lines, or a secret. */
export function appendInputHistory(line: string): void {
  const history = readInputHistory();
  if (!/^\S.*$/.test(line) || line === history[0]) return;
  if (createRedactor({ key: randomBytes(32) }).redact(line) !== line) return;
  const kept = [line, ...history].slice(0, HISTORY_SIZE).reverse();
  mkdirSync(configFolder(), { recursive: true, mode: 0o700 });
  writeFileSync(file(), `${kept.join('\n')}\n`, { mode: 0o600 });
}

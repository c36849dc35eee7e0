import { allDefinitions } from '../platforms';
import { compilePattern, type RedactionRule, type RedactionTopic } from './notation';
import { commands } from './patterns/commands';
import { keys } from './patterns/keys';
import { sentences } from './patterns/sentences';
import { servicePatterns } from './patterns/services';
import { settings } from './patterns/settings';
import { tokenPatterns } from './patterns/tokens';
import { web } from './patterns/web';

/** Every topic applies to every text: a router's configuration is as secret in a backup on a Linux host. */
const TOPICS: RedactionTopic[] = [
  ...new Set(allDefinitions().flatMap((platform) => platform.secrets ?? [])),
  servicePatterns,
  settings,
  commands,
  web,
  keys,
  tokenPatterns,
  sentences,
];

export interface Matcher {
  needs?: RegExp;
  patterns: RegExp[];
  accept?: RedactionRule['accept'];
}

export interface SectionMatcher extends Matcher {
  opens: RegExp;
  lasts?: RegExp;
}

const anyHint = (hints: string, flags: string): RegExp =>
  new RegExp(hints.replace(/[$.*+?^(){}[\]\\]/g, '\\$&'), flags);

const compileAll = (patterns: string[]): RegExp[] => patterns.map((pattern) => compilePattern(pattern, 'gd'));
const compileOptional = (pattern?: string): RegExp | undefined =>
  pattern ? compilePattern(pattern) : undefined;

export const RULES = TOPICS.flatMap((topic) => topic.rules).map((rule) => ({
  hints: rule.hints.split('|'),
  patterns: compileAll(rule.patterns),
  needs: compileOptional(rule.needs),
  accept: rule.accept,
}));

export const SECTIONS = TOPICS.flatMap((topic) => topic.sections ?? []).map((section) => ({
  hints: section.hints.split('|'),
  patterns: compileAll(section.patterns),
  accept: section.accept,
  opens: compilePattern(section.opens),
  lasts: compileOptional(section.lasts),
}));

const hints = [...new Set([...RULES, ...SECTIONS].flatMap((entry) => entry.hints))];
const shortestHints = hints.filter((hint) => !hints.some((other) => other !== hint && hint.includes(other)));

/** Finds the next line that may hold a secret. Text without a hint costs only this one search. */
export const HINT = anyHint(shortestHints.sort().join('|'), 'gi');

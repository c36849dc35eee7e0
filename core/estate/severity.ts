import { z } from 'zod';

/** From least to most severe, as the Postgres enum `severity` is. */
export const SEVERITIES = ['normal', 'warning', 'minor', 'major', 'critical'] as const;
export const severity = z.enum(SEVERITIES);
export type Severity = z.output<typeof severity>;

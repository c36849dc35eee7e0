import { z } from 'zod';

/** Ids are Postgres integers; anything larger is refused here, not by the database. */
export const id = z.int().min(1).max(2_147_483_647);

export const byId = z.object({ id });

/** A Date in code, ISO 8601 text in JSON. */
export const timestamp = z.date();

export type JsonSchema = Record<string, unknown>;

import { z } from 'zod';

// Every number that is a setting needs an upper limit. These fit in Postgres's integers and can be added to a date.

/** Up to 100 years. */
export const days = (min = 1): z.ZodInt => z.int().min(min).max(36_500);

/** Up to 10 years. That is too long for `setTimeout`, so a setting for a timer needs a lower limit of its own. */
export const seconds = (min = 1): z.ZodInt => z.int().min(min).max(315_360_000);

export const count = (min = 1): z.ZodInt => z.int().min(min).max(1_000_000_000);

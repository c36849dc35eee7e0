type Filled<Values> = { [Name in keyof Values]: Exclude<Values[Name], ''> };

/** Leaves out the empty fields of a request. The type keeps every field, since the API refuses a missing required one. */
export function filled<Values extends object>(values: Values): Filled<Values> {
  return Object.fromEntries(Object.entries(values).filter(([, value]) => value !== '')) as Filled<Values>;
}

/** Only what was edited is sent, so that a form does not undo what somebody else changed meanwhile. */
export function edited<Values extends object>(before: Values, now: Values): Partial<Values> {
  const differs = ([name, value]: [string, unknown]): boolean =>
    JSON.stringify(value) !== JSON.stringify(before[name as keyof Values]);
  return Object.fromEntries(Object.entries(now).filter(differs)) as Partial<Values>;
}

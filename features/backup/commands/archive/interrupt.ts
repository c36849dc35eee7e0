/** A signal alone would skip the exit handlers, which remove a partial file and stop an embedded Postgres. */
export function exitWhenInterrupted(): void {
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => process.exit(1));
}

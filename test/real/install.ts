export { buildRelease, cached, fromConda, fromPyPI, run } from '../../bench/baselines/cache';

/** The timeout for a hook that may have to install a program first. */
export const INSTALL_MS = 30 * 60_000;

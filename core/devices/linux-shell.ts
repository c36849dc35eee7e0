import { definitionOf, type Platform } from '../platforms';

/** A command that starts with this goes to the Linux shell under a node's own command line, as on FRR. */
export const LINUX_PREFIX = 'linux: ';
export const FOR_LINUX_SHELL = /^\s*linux:\s*/;

/** The command without its prefix, if it is meant for the Linux shell and the platform can have one. */
export function shellCommandOf(platform: Platform | null, command: string): string | undefined {
  if (!platform || !FOR_LINUX_SHELL.test(command) || !definitionOf(platform).runsOnServer) return undefined;
  return command.replace(FOR_LINUX_SHELL, '');
}

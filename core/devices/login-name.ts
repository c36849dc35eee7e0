import { definitionOf, isInteractive, type Platform } from '../platforms';

/** The user name to give the device's own SSH server. */
export function loginName(platform: Platform | null, username: string): string {
  if (platform === null || !isInteractive(platform) || username.includes('+')) return username;
  return username + (definitionOf(platform).cli.usernameSuffix ?? '');
}

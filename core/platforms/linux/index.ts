import type { PlatformDefinition } from '../types/definition';
import { readers } from './readers';
import { state } from './state';

/**
 * Linux is the one platform whose commands are SSH exec requests. `policy/` and `endless.ts` are imported where
 * they are used: devices have Linux shells too, and `nocturne redact` should not have to load a shell parser.
 */
export const linux: PlatformDefinition = {
  importedAs:
    /\b(linux|ubuntu|debian|rhel|red ?hat|centos|rocky|alma(linux)?|fedora|(open)?suse|sles|alpine|proxmox)\d*\b/,
  runsOnServer: true,
  readers,
  state,
};

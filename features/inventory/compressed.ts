import { gunzipSync, gzipSync } from 'node:zlib';
import type { Vault } from '../../core/access/vault';

export function sealCompressed(vault: Vault, text: string): Buffer {
  return vault.seal({ gzip: gzipSync(text).toString('base64') });
}

/** Version 0.1.0 sealed its backups without compressing them. */
export function openCompressed(vault: Vault, sealed: Buffer): string {
  const value = vault.open<string | { gzip: string }>(sealed);
  return typeof value === 'string' ? value : gunzipSync(Buffer.from(value.gzip, 'base64')).toString();
}

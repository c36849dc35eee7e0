import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from 'node:crypto';
import { Refusal } from '../common/errors';

const CIPHER = 'aes-256-gcm';
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/** Encrypts what is stored. Its master key never enters the database. */
export class Vault {
  private readonly sealingKey: Buffer;

  constructor(private readonly masterKey: Buffer) {
    this.sealingKey = this.derive('sealing');
  }

  /** Derives a key for one purpose. The master key cannot be recovered from it. */
  derive(purpose: string): Buffer {
    return Buffer.from(hkdfSync('sha256', this.masterKey, '', `nocturne ${purpose}`, 32));
  }

  seal(value: unknown): Buffer {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv(CIPHER, this.sealingKey, nonce);
    return Buffer.concat([nonce, cipher.update(JSON.stringify(value)), cipher.final(), cipher.getAuthTag()]);
  }

  open<Value>(sealed: Buffer): Value {
    if (sealed.length === 0) {
      throw new Refusal(
        'conflict',
        'Its stored secret was dropped when the secret key was reset. Enter it again.',
      );
    }
    const decipher = createDecipheriv(CIPHER, this.sealingKey, sealed.subarray(0, NONCE_BYTES));
    decipher.setAuthTag(sealed.subarray(-TAG_BYTES));
    const plain = Buffer.concat([
      decipher.update(sealed.subarray(NONCE_BYTES, -TAG_BYTES)),
      decipher.final(),
    ]);
    return JSON.parse(plain.toString()) as Value;
  }
}

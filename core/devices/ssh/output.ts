import { StringDecoder } from 'node:string_decoder';
import { storable } from '../../common/text';

/** Gathers a command's streams as text, in the order of arrival, and keeps the first `maxBytes`. */
export class Output {
  truncated = false;
  private text = '';
  private readonly decoders = { stdout: new StringDecoder(), stderr: new StringDecoder() };

  constructor(private room: number) {}

  add(stream: 'stdout' | 'stderr', bytes: Buffer): void {
    const kept = bytes.subarray(0, this.room);
    this.room -= kept.length;
    this.truncated ||= kept.length < bytes.length;
    this.text += this.decoders[stream].write(kept);
  }

  soFar(): string {
    return storable(this.text);
  }

  /** Half a character at the cap is dropped; at the true end it is a bad character like any other. */
  finish(): string {
    const rest = this.truncated ? '' : this.decoders.stdout.end() + this.decoders.stderr.end();
    return storable(this.text + rest);
  }
}

import type { Duplex } from 'node:stream';

export interface Printed {
  stdout: string;
  stderr: string;
  exitCode: number;
}

/** What stands behind a lab SSH server. */
export interface LabDevice {
  /** Serves a terminal. */
  attach(stream: Duplex): unknown;
  /** Serves an exec request. A device without it refuses them. */
  exec?(command: string): Printed;
}

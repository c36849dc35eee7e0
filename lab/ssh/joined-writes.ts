import type { Socket } from 'node:net';

let held: Socket | undefined;

function release(): void {
  held?.uncork();
  held = undefined;
}

/**
 * Sends the packets that are ready together in one write, as OpenSSH does. ssh2 makes a system call for each. They leave
 * when another socket is written to, or at the end of this turn of the event loop.
 */
export function joinWrites(socket: Socket): void {
  const write = socket.write.bind(socket);
  socket.write = (packet: Buffer): boolean => {
    if (held !== socket) {
      release();
      held = socket;
      socket.cork();
      setImmediate(release);
    }
    return write(packet);
  };
}

import { type IncomingMessage, type Server, ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import type { Request, Response } from 'express';
import type { WebSocket } from 'ws';
import { HttpRefusal } from './errors';

const MAX_FRAME_BYTES = 256 * 1024;

/** The WebSocket requests that are passing through Express, each with the bytes that followed its headers. */
const heads = new WeakMap<IncomingMessage, Buffer>();

/** Passes requests for a WebSocket to the server's routes, so that they are authenticated and refused like others. */
export function routeUpgrades(server: Server): void {
  server.on('upgrade', (request, socket: Socket, head) => {
    if (request.method !== 'GET' || request.headers.upgrade?.toLowerCase() !== 'websocket') {
      serveWithoutUpgrade(server, request, socket, head);
      return;
    }
    socket.on('error', () => socket.destroy());
    heads.set(request, head);
    const response = new ServerResponse(request);
    response.shouldKeepAlive = false;
    response.assignSocket(socket);
    response.once('finish', () => socket.destroySoon());
    // Node no longer reads this socket, and would not notice its client leaving a stream.
    socket.once('end', () => socket.end());
    server.emit('request', request, response);
  });
}

/** Java's client and `curl --http2` offer h2c with ordinary requests, whose bodies Node now leaves unread. */
function serveWithoutUpgrade(server: Server, request: IncomingMessage, socket: Socket, head: Buffer): void {
  const headers = Object.entries(request.headersDistinct)
    .filter(([name]) => name !== 'upgrade')
    .flatMap(([name, values = []]) => values.map((value) => `${name}: ${value}\r\n`));
  const start = `${request.method} ${request.url} HTTP/${request.httpVersion}\r\n${headers.join('')}\r\n`;
  socket.unshift(Buffer.concat([Buffer.from(start, 'latin1'), head]));
  server.emit('connection', socket);
}

/** Completes the handshake. `onOpen` is not called if that fails, or the client has left. */
export async function acceptWebSocket(
  request: Request,
  response: Response,
  onOpen: (socket: WebSocket) => void,
): Promise<void> {
  const head = heads.get(request);
  if (!head) {
    const reason = 'This route needs a WebSocket. A proxy must pass on the Upgrade and Connection headers.';
    throw new HttpRefusal(426, reason, { Upgrade: 'websocket' });
  }
  const { WebSocketServer } = await import('ws');
  response.detachSocket(request.socket);
  const options = { noServer: true, clientTracking: false, maxPayload: MAX_FRAME_BYTES };
  new WebSocketServer(options).handleUpgrade(request, request.socket, head, onOpen);
}

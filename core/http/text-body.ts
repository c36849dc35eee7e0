import { promisify } from 'node:util';
import { type Request, type Response, raw } from 'express';
import { decodeText } from '../common/utf8';
import { HttpRefusal } from './errors';

const MAX_BODY_BYTES = 16 * 1024 * 1024;

const readBytes = promisify(raw({ limit: MAX_BODY_BYTES, type: () => true }));

/** The body of a request of any content type. */
export async function readBody(request: Request, response: Response): Promise<Buffer> {
  await readBytes(request, response);
  return request.body ?? Buffer.alloc(0);
}

/** The body of a request of any content type, as text. */
export async function readTextBody(request: Request, response: Response): Promise<string> {
  const bytes = await readBody(request, response);
  const charset = /;\s*charset="?([\w:.-]{1,40})/i.exec(request.get('Content-Type') ?? '')?.[1];
  try {
    return decodeText(bytes, charset);
  } catch (error) {
    throw error instanceof RangeError
      ? new HttpRefusal(415, `The charset "${charset}" is not supported`)
      : error;
  }
}

import { promisify } from 'node:util';
import { json, type Request, type Response } from 'express';
import { z } from 'zod';
import { Refusal } from '../common/errors';
import { HttpRefusal } from './errors';

const MAX_BODY_BYTES = 1024 * 1024;
const MAX_DEPTH = 64;

const parseJson = promisify(json({ limit: MAX_BODY_BYTES, type: () => true }));

const bodyShape = z.record(z.string(), z.unknown());

/** Reads the JSON body, if there is one, into `request.body`. */
export async function readJsonBody(request: Request, response: Response): Promise<void> {
  // Some clients name a content type on every request, with a body or without.
  if (!request.get('Transfer-Encoding') && !Number(request.get('Content-Length'))) return;
  if (!request.is(['json', '+json'])) {
    throw new HttpRefusal(415, 'Send the body as JSON, with "Content-Type: application/json"');
  }
  await parseJson(request, response);
  if (!bodyShape.safeParse(request.body).success)
    throw new Refusal('invalid', 'The body must be a JSON object');
  refuseDeepNesting(request.body);
}

function refuseDeepNesting(body: object): void {
  let level = [body];
  for (let depth = 1; level.length > 0; depth++) {
    if (depth > MAX_DEPTH) throw new Refusal('invalid', `The body is nested more than ${MAX_DEPTH} deep`);
    level = level.flatMap(Object.values).filter((value) => typeof value === 'object' && value !== null);
  }
}

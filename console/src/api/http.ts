import { ApiError, Client } from '../../../client';

export { ApiError, pathOf } from '../../../client';

/** The browser adds the session's cookie. */
export const api = new Client((path, request) =>
  fetch(path, request).catch((error: unknown) => {
    throw request.signal?.aborted ? error : new ApiError(0, 'Nocturne cannot be reached');
  }),
);

export function isLoggedOut(error: unknown): boolean {
  return error instanceof ApiError && error.status === 401;
}

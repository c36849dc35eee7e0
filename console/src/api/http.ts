import { ApiError, type ApiRequest, Client } from '../../../client';
import { describeIssue, type Issue, issuesIn } from '../lib/refusals';

export { ApiError, pathOf } from '../../../client';

/** A refusal whose message names fields in words. A form shows its issues beside the fields. */
export class InputError extends ApiError {
  constructor(
    status: number,
    readonly issues: Issue[],
  ) {
    super(status, issues.map((issue) => describeIssue(issue)).join('; '));
  }
}

class ConsoleClient extends Client {
  override request(path: string, request?: Partial<ApiRequest>): Promise<Response> {
    return super.request(path, request).catch((error: unknown) => {
      const namesFields = error instanceof ApiError && (error.status === 400 || error.status === 409);
      throw namesFields ? new InputError(error.status, issuesIn(error.message)) : error;
    });
  }
}

/** The browser adds the session's cookie. */
export const api = new ConsoleClient((path, request) =>
  fetch(path, request).catch((error: unknown) => {
    throw request.signal?.aborted ? error : new ApiError(0, 'Nocturne cannot be reached');
  }),
);

export function isLoggedOut(error: unknown): boolean {
  return error instanceof ApiError && error.status === 401;
}

export {
  type ApiRequest,
  type CallOptions,
  Client,
  type ListOptions,
  type Send,
  type StreamOptions,
} from './client';
export { ApiError, reasonOf } from './errors';
export { pathOf } from './paths';
export { ROUTES } from './routes';
export type * from './types';

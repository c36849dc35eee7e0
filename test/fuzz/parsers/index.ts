import { commands } from './commands';
import { devices } from './devices';
import { files } from './files';
import { intake } from './intake';
import { models } from './models';
import { state } from './state';
import type { Parsers } from './support';
import { values } from './values';

export const PARSERS: Parsers = {
  ...files,
  ...intake,
  ...commands,
  ...devices,
  ...state,
  ...models,
  ...values,
};

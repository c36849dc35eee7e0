import { byName } from '../program';
import { changes } from './changes';
import { containers } from './containers';
import { databases } from './databases';
import { files } from './files';
import { network } from './network';
import { packages } from './packages';
import { remote } from './remote';
import { services } from './services';
import { storage } from './storage';
import { system } from './system';
import { text } from './text';

export const READERS = byName(
  containers,
  databases,
  files,
  network,
  packages,
  remote,
  services,
  storage,
  system,
  text,
);
export const CHANGES = byName(changes);

import { byName } from '../../../../devices/policy/shell/program';
import { writePrograms } from './changes';
import { containers } from './containers';
import { databases } from './databases';
import { files } from './files';
import { network } from './network';
import { packages } from './packages';
import { remote } from './remote';
import { servicePrograms } from './services';
import { storage } from './storage';
import { systemPrograms } from './system';
import { text } from './text';

export const READERS = byName(
  containers,
  databases,
  files,
  network,
  packages,
  remote,
  servicePrograms,
  storage,
  systemPrograms,
  text,
);
export const CHANGES = byName(writePrograms);

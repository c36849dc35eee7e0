import type { EstateNode } from '../../core/estate/objects';
import type { Platform } from '../../core/platforms';
import type { Context } from '../../engine/gate/operation';
import { peersOf } from '../topology';
import type { Section } from './sections';

const MAX_NEIGHBOURS = 8;

function howToTalkTo(platform: Platform | null): string {
  if (platform === null) return 'platform not known yet';
  if (platform === 'linux') return 'linux shell; a read needs no approval, also with `sudo`';
  if (platform === 'frr')
    return 'frr: you are already in vtysh, so send `show …` as it is. `linux: COMMAND` uses its Linux shell';
  return `${platform}: you are at its command line, with paging off`;
}

export async function describeNodes({ db, actor }: Context, nodes: EstateNode[]): Promise<Section> {
  const items: string[] = [];
  for (const { id, name, address, platform } of nodes) {
    const peers = (await peersOf(db, actor, id)).map((peer) =>
      peer.localPort ? `${peer.name} on ${peer.localPort}` : peer.name,
    );
    const more = peers.length > MAX_NEIGHBOURS ? ` and ${peers.length - MAX_NEIGHBOURS} more` : '';
    const neighbours =
      peers.length > 0 ? ` Neighbours: ${peers.slice(0, MAX_NEIGHBOURS).join(', ')}${more}.` : '';
    items.push(`${name} at ${address} (${howToTalkTo(platform)}).${neighbours}`);
  }
  return { heading: 'Nodes', items, room: 1200 };
}

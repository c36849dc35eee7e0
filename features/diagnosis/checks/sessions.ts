import type { BgpPeer, Snapshot } from '../../snapshots';
import { isAddress } from '../addresses';
import { portTopics, topic } from '../finding';
import type { Network } from '../network';

/** A BGP session as one node has it. */
export interface Session {
  node: Snapshot;
  peer: BgpPeer;
  far?: Snapshot;
  /** The same session as the far end has it. */
  back?: BgpPeer;
  topics: string[];
}

export function isUp({ state }: BgpPeer): boolean {
  return state === 'Established';
}

export function sessionsOf(network: Network, node: Snapshot): Session[] {
  return (node.bgp ?? []).map((peer) => {
    const near = network.port(node, peer.peer) ?? network.portTowards(node, peer.peer);
    const farPort = network.farEndOf(node, peer);
    const far = farPort?.node;
    const towardsUs = far?.bgp?.filter((one) => network.farEndOf(far, one)?.node === node) ?? [];
    const back = towardsUs.find((one) => far && network.farEndOf(far, one) === near) ?? towardsUs[0];
    // If an address has changed, only the link itself still joins the two.
    const between = near
      ? network.peersOf(near)
      : network.portsOf(node).filter((port) => network.peersOf(port).some((one) => one.node === far));
    const topics = [
      ...(between.length === 1 ? portTopics(...between) : []),
      ...portTopics(near, farPort),
      ...[peer, back].flatMap((end) => (end && isAddress(end.peer) ? topic.address(end.peer) : [])),
      ...[node, far].flatMap((end) => (end ? topic.protocol(end, 'bgp') : [])),
    ];
    return { node, peer, far, back, topics };
  });
}

import { shellQuoted } from '../../core/common/text';
import type { Flow } from './flows';
import type { ExamNetwork } from './network';
import type { Random } from './random';
import { type Device, first, type Host, type RoutedPort, type Router, withRole } from './topology';

/** A flow, the nodes that it passes, and the means to change them. Every change is undone after the case. */
export class Scene {
  /** The nodes that were changed through this scene. */
  readonly changed = new Set<Device>();

  constructor(
    readonly network: ExamNetwork,
    readonly flow: Flow,
    readonly random: Random,
  ) {}

  get client(): Host {
    return this.flow.client;
  }

  get server(): Host {
    return this.flow.server;
  }

  /** The server's gateway. It is a leaf unless the flow is outbound. */
  get leaf(): Router {
    return this.server.gateway;
  }

  /** The client's gateway. It is an office router unless the flow is inbound. */
  get office(): Router {
    return this.client.gateway;
  }

  /** The office router's only link, which runs OSPF. Its peer is on the core. */
  get officeUplink(): RoutedPort {
    return first(this.office.links);
  }

  get core(): Router {
    return this.officeUplink.peer.node;
  }

  /** The link to the first spine, which runs BGP. It is the only one where `singleHomed` holds. */
  get leafUplink(): RoutedPort {
    return first(this.leaf.links);
  }

  /** The spines that carry the flow. */
  get spines(): Router[] {
    return this.leaf.links.map(({ peer }) => peer.node);
  }

  get edge(): Router {
    return first(withRole(this.network.topology.routers, 'edge'));
  }

  /** The client's DNS and DHCP server. An inbound flow has none. */
  get dns(): Host {
    return first(
      withRole(this.network.topology.hosts, 'dns').filter(({ gateway }) => gateway === this.office),
    );
  }

  /** The app server of a flow with `api`. */
  get app(): Host {
    return first([this.server.backend].filter((host) => host !== undefined));
  }

  /** The routers that carry the flow, from the client to the server. */
  get routers(): Router[] {
    return [
      this.office,
      ...(this.flow.direction === 'inbound' ? [] : [this.core]),
      ...this.spines,
      this.leaf,
    ];
  }

  /** Runs a script as root. */
  sh(device: Device, script: string): Promise<string> {
    this.changed.add(device);
    this.network.markChanged(device);
    return this.network.node(device).sh(script);
  }

  /** Enters lines in FRR's configuration mode, and saves the result as an engineer would. */
  async configure(router: Router, ...lines: string[]): Promise<void> {
    const commands = ['configure terminal', ...lines, 'end', 'write memory'].map(
      (line) => `-c ${shellQuoted(line)}`,
    );
    await this.sh(router, `vtysh ${commands.join(' ')}; rm -f /etc/frr/*.sav`);
  }
}

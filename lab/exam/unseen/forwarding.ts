import { at, type Fault, inside } from '../fault';

export const faults: Fault[] = [
  {
    name: 'ipsec-policy-without-tunnel',
    description: "An IPsec policy is left from an old tunnel, and discards an office's traffic to a leaf",
    kinds: ['other', 'firewall', 'static-route', 'kernel-setting'],
    fits: inside,
    async plant(scene) {
      const { office, leaf } = scene;
      await scene.sh(
        office,
        `ip xfrm policy add src ${office.lan}.0/24 dst ${leaf.lan}.0/24 dir out \\
          tmpl src ${scene.officeUplink.address} dst ${scene.leafUplink.address} proto esp mode tunnel`,
      );
      return at(office, 'xfrm', 'ipsec', 'esp', 'tunnel', 'vpn', `${leaf.lan}.0`);
    },
  },
];

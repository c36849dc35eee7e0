import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { useApi } from '../../api/queries';
import type { ReplyOf } from '../../api/types';
import { Card, Facts } from '../../components/Page';
import { Loaded } from '../../components/states';
import { Time } from '../../components/Time';

type Location = ReplyOf<'locate-address'>;

function Station({ mac, addresses, edgePort, alsoSeenOn }: Location['stations'][number]): ReactNode {
  return (
    <Facts
      facts={{
        'Plugged into': edgePort ? (
          <>
            <Link to={`/objects/${edgePort.nodeId}`}>{edgePort.node}</Link> {edgePort.port}
          </>
        ) : (
          'No known edge port'
        ),
        VLAN: edgePort?.vlan,
        'Addresses on that port': edgePort?.macsOnPort,
        Seen: edgePort && <Time at={edgePort.seenAt} />,
        'MAC address': <code>{mac}</code>,
        'IP addresses': addresses.join(', '),
        'Also seen on': alsoSeenOn.map(({ node, port }) => `${node} ${port}`).join(', '),
      }}
    />
  );
}

export function Located({ address }: { address: string }): ReactNode {
  const located = useApi('locate-address', { address });
  return (
    <Card title={`Where ${address} is`}>
      <Loaded query={located}>
        {({ owners, stations }) => (
          <>
            {owners.length > 0 && <p>It belongs to {owners.map(({ node }) => node).join(', ')}.</p>}
            {stations.length === 0 && <p className="muted">No collected ARP table has it.</p>}
            {stations.map((station) => (
              <Station key={station.mac} {...station} />
            ))}
          </>
        )}
      </Loaded>
    </Card>
  );
}

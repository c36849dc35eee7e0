import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { api } from '../../api/http';
import { ActionButton } from '../../components/ActionButton';
import { AskAbout } from '../../components/assistant';
import { State } from '../../components/Badge';
import { Form, useForm } from '../../components/Form';
import { TextField } from '../../components/fields';
import { Card, Facts } from '../../components/Page';
import { Row } from '../../components/Table';
import { describeLink, type MapLink, type MapNode, type NetworkMap } from './layout';

function End({ nodeId, name, port }: MapLink['to']): ReactNode {
  return (
    <>
      {nodeId === null ? name : <Link to={`/objects/${nodeId}`}>{name}</Link>}{' '}
      <span className="muted">{port}</span>
    </>
  );
}

export function NodeState({ status, consequenceOf }: MapNode): ReactNode {
  return consequenceOf ? (
    <State state="unknown">Cut off by {consequenceOf.object}</State>
  ) : (
    <State state={status} />
  );
}

function NodeDetails({ node, links }: { node: MapNode; links: MapLink[] }): ReactNode {
  const form = useForm({ note: node.note });
  const cables = links
    .flatMap((link) => [link, { from: link.to, to: link.from }])
    .filter(({ from }) => from.nodeId === node.id);
  return (
    <Card title={node.name} actions={<NodeState {...node} />} flush>
      <div className="padded stack">
        <div className="row">
          <Link to={`/objects/${node.id}`}>Open its page</Link>
          <AskAbout subject={{ type: 'object', id: node.id, label: node.name }} />
          {node.x !== null && (
            <ActionButton
              action={() => api.call('mark-network-map', { node: node.id, position: null })}
              done="The map will position this node automatically"
            >
              Forget position
            </ActionButton>
          )}
        </div>
        <Form
          submit="Save note"
          onSubmit={() => api.call('mark-network-map', { ...form.values, node: node.id })}
        >
          <TextField label="Note" rows={2} {...form.field('note')} />
        </Form>
      </div>
      <ul className="rows">
        {cables.map((cable) => (
          <Row key={describeLink(cable)}>
            <span className="muted">{cable.from.port} to</span> <End {...cable.to} />
          </Row>
        ))}
      </ul>
    </Card>
  );
}

export function Details({ map, selected }: { map: NetworkMap; selected: string }): ReactNode {
  const node = map.nodes.find(({ id }) => String(id) === selected);
  if (node) return <NodeDetails key={node.id} node={node} links={map.links} />;
  const link = map.links.find((one) => describeLink(one) === selected);
  if (!link) {
    return (
      <Card>
        <p className="muted">
          Choose a node or a link to see more. Drag a node to save its position. A dashed ring is a node that
          is cut off by a dead one.
        </p>
      </Card>
    );
  }
  return (
    <Card
      title="Link"
      actions={<AskAbout subject={{ type: 'text', text: `The network link from ${selected}` }} />}
    >
      <Facts facts={{ From: <End {...link.from} />, To: <End {...link.to} /> }} />
    </Card>
  );
}

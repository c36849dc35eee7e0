import { Fragment, type ReactNode } from 'react';
import { Link } from 'react-router';
import { Card, Facts } from '../../components/Page';
import { Time } from '../../components/Time';
import { counted } from '../../lib/format';
import { withParams } from '../../lib/url';
import { UnknownOutcomes } from '../audit/LedgerTab';
import { MaintenanceNotice } from '../maintenance/MaintenanceNotice';
import { NewObservations } from '../operators/ObservationList';
import { LoginCard } from './LoginCard';
import type { TabProps } from './object-tab';
import { ResponsibleCard } from './ResponsibleCard';
import { StatusCard } from './StatusCard';

function DetailsCard({ object }: TabProps): ReactNode {
  const place = object.ancestors.map(({ id, name }, index) => (
    <Fragment key={id}>
      {index > 0 && ' / '}
      <Link to={`/objects/${id}`}>{name}</Link>
    </Fragment>
  ));
  const tags = object.tags.map((tag) => (
    <Link key={tag} className="badge" data-tone="info" to={withParams('/objects', { tag })}>
      {tag}
    </Link>
  ));
  return (
    <Card title="Details">
      <Facts
        facts={{
          Place: place.length > 0 && place,
          Holds: object.class === 'container' && (
            <Link to={`/objects/${object.id}/contents`}>{counted(object.childCount, 'object')}</Link>
          ),
          Aliases: object.aliases.join(', '),
          Tags: tags.length > 0 && <div className="row">{tags}</div>,
          Description: object.description && <span className="plain">{object.description}</span>,
          'You may': ['read', object.rights.control && 'control', object.rights.modify && 'modify']
            .filter(Boolean)
            .join(', '),
          Added: <Time at={object.createdAt} />,
        }}
      />
    </Card>
  );
}

export default function OverviewTab({ object }: TabProps): ReactNode {
  return (
    <>
      {object.class === 'node' && <UnknownOutcomes object={object} />}
      <MaintenanceNotice object={object.id} />
      <div className="columns">
        <div className="stack">
          <StatusCard object={object} />
          <NewObservations title="New observations" objectId={object.id} />
        </div>
        <div className="stack">
          <DetailsCard object={object} />
          {object.class !== 'interface' && <LoginCard object={object} />}
          <ResponsibleCard object={object} />
        </div>
      </div>
    </>
  );
}

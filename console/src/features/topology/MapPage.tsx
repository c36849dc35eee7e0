import { Download, List, Network } from 'lucide-react';
import { type ReactNode, useRef, useState } from 'react';
import { api } from '../../api/http';
import { useApi } from '../../api/queries';
import { Button } from '../../components/Button';
import { ObjectPicker } from '../../components/ObjectPicker';
import { Card, Page } from '../../components/Page';
import { Empty, Loaded, Notice } from '../../components/states';
import { Row } from '../../components/Table';
import { useParam } from '../../lib/url';
import { CheckPathButton, PathHops } from '../diagnosis/PathCheck';
import { marksOf, type PathReport, withPath } from '../diagnosis/path-on-map';
import { FOLLOW_STATUS } from '../estate/objects';
import { Search, useCollect } from '../inventory/parts';
import { Details, NodeState } from './Details';
import { Drawing } from './Drawing';
import { Located } from './Located';
import { describeLink, type NetworkMap } from './layout';
import { MarkList } from './MarkList';
import { parseMarks } from './marks';
import './map.css';
import { download } from '../../lib/download';

function Lists({ map, onSelect }: { map: NetworkMap; onSelect(selected: string): void }): ReactNode {
  const choice = (value: string, label: string): ReactNode => (
    <Button variant="quiet" onClick={() => onSelect(value)}>
      {label}
    </Button>
  );
  return (
    <div className="stack map-lists">
      <Card title="Nodes" flush>
        <ul className="rows">
          {map.nodes.map((node) => (
            <Row key={node.id} detail={node.note}>
              {choice(String(node.id), node.name)} <NodeState {...node} />
            </Row>
          ))}
        </ul>
      </Card>
      <Card title="Links" flush>
        <ul className="rows">
          {map.links.map(describeLink).map((name) => (
            <Row key={name}>{choice(name, name)}</Row>
          ))}
        </ul>
      </Card>
    </div>
  );
}

function MapView({ map, asList, path }: { map: NetworkMap; asList: boolean; path?: PathReport }): ReactNode {
  const [selected, setSelected] = useState('');
  const details = useRef<HTMLElement>(null);
  const [marksParam, setMarksParam] = useParam('marks');
  const marks = parseMarks(marksParam);
  const markList = <MarkList marks={marks} onClear={() => setMarksParam('')} />;
  if (map.nodes.length === 0) {
    return (
      <>
        {markList}
        <Empty icon={Network} title="No links are known here">
          Discovery reads the LLDP and CDP neighbours of your nodes.
        </Empty>
      </>
    );
  }
  const selectAndFocus = (value: string): void => {
    setSelected(value);
    details.current?.focus();
  };
  return (
    <>
      {map.total > map.nodes.length && (
        <Notice tone="info">
          These are the {map.nodes.length} of {map.total} nodes with the most links. Choose a container to see
          all of its nodes.
        </Notice>
      )}
      <div className="map-layout">
        {asList ? (
          <Lists map={map} onSelect={selectAndFocus} />
        ) : (
          <Drawing
            key={map.nodes.map(({ id }) => id).join()}
            map={map}
            marks={path ? [...marks, ...marksOf(path)] : marks}
            selected={selected}
            onSelect={setSelected}
          />
        )}
        <section ref={details} className="map-details stack" aria-label="Details" tabIndex={-1}>
          {markList}
          <Details map={map} selected={selected} />
        </section>
      </div>
    </>
  );
}

export default function MapPage(): ReactNode {
  const [container, setContainer] = useParam('container');
  const [address, setAddress] = useParam('address');
  const [view, setView] = useParam('view', 'map');
  const map = useApi('get-network-map', { container }, FOLLOW_STATUS);
  const [scopeClass, setScopeClass] = useParam('class', 'container');
  const discovery = useCollect('Discover', () =>
    api.call('discover-topology', container ? { [scopeClass]: container } : {}),
  );
  const [path, setPath] = useState<PathReport>();
  const asList = view === 'list';
  const actions = (
    <>
      <Button icon={asList ? Network : List} onClick={() => setView(asList ? 'map' : 'list')}>
        {asList ? 'Map view' : 'List view'}
      </Button>
      <Button
        icon={Download}
        disabled={!map.data}
        onClick={() => download('map.json', 'application/json', JSON.stringify(map.data, null, 2))}
      >
        JSON
      </Button>
      <CheckPathButton onChecked={setPath} />
      {discovery.button}
    </>
  );
  return (
    <Page title="Map" actions={actions}>
      <div className="row">
        <ObjectPicker
          label="Within"
          value={container ? Number(container) : undefined}
          onChange={(object) => {
            setContainer(String(object?.id ?? ''));
            setScopeClass(object?.class ?? 'container');
          }}
        />
        <Search label="Locate" hint="IP or MAC address" value={address} onChange={setAddress} />
      </div>
      {discovery.outcome}
      {address && <Located address={address} />}
      <Loaded query={map}>
        {(data) => <MapView map={path ? withPath(data, path) : data} asList={asList} path={path} />}
      </Loaded>
      {path && <PathHops report={path} onClear={() => setPath(undefined)} />}
    </Page>
  );
}

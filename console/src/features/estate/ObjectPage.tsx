import { Compass } from 'lucide-react';
import { lazy, type ReactNode, Suspense } from 'react';
import { useParams } from 'react-router';
import { useApi } from '../../api/queries';
import { useCan } from '../../api/session';
import { State } from '../../components/Badge';
import { SideTabs } from '../../components/filters';
import { Page } from '../../components/Page';
import { Empty, Loaded, Loading } from '../../components/states';
import { inWords } from '../../lib/format';
import { useId } from '../../lib/url';
import { ObjectActions } from './ObjectActions';
import type { ObjectTab, TabProps } from './object-tab';
import { FOLLOW_STATUS, PLATFORM_NAMES } from './objects';

const TABS = Object.values(
  import.meta.glob<ObjectTab[]>('../*/object-tabs.ts', { eager: true, import: 'objectTabs' }),
)
  .flat()
  .sort((a, b) => a.order - b.order)
  .map((tab) => ({ ...tab, Content: lazy(tab.content) }));

function ObjectView({ object }: TabProps): ReactNode {
  const can = useCan();
  const { tab: path = '' } = useParams();
  const tabs = TABS.filter(({ classes, right }) => can(right) && (classes?.includes(object.class) ?? true));
  const current = tabs.find((tab) => tab.path === path);
  const parent = object.ancestors.at(-1);
  const kind = object.platform ? PLATFORM_NAMES[object.platform] : inWords(object.class);
  const home = `/objects/${object.id}`;
  return (
    <Page
      title={object.name}
      parent={
        parent ? { to: `/objects/${parent.id}`, label: parent.name } : { to: '/objects', label: 'Objects' }
      }
      summary={
        <>
          <State state={object.status} /> {[kind, object.address].filter(Boolean).join(' · ')}
        </>
      }
      actions={<ObjectActions object={object} />}
    >
      <SideTabs
        label="About this object"
        tabs={tabs.map((tab) => ({ to: tab.path ? `${home}/${tab.path}` : home, label: tab.label }))}
      >
        <Suspense fallback={<Loading />}>
          {current ? (
            <current.Content object={object} />
          ) : (
            <Empty icon={Compass} title="There is no such tab" />
          )}
        </Suspense>
      </SideTabs>
    </Page>
  );
}

export default function ObjectPage(): ReactNode {
  const query = useApi('get-object', { object: useId() }, FOLLOW_STATUS);
  return <Loaded query={query}>{(object) => <ObjectView object={object} />}</Loaded>;
}

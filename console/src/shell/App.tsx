import { Compass } from 'lucide-react';
import { lazy, type ReactNode } from 'react';
import { Link, Route, Routes } from 'react-router';
import { useLiveUpdates } from '../api/live';
import { SessionContext, useSessionQuery } from '../api/session';
import { Page } from '../components/Page';
import { Empty, Loaded } from '../components/states';
import { Toasts } from '../components/Toasts';
import { features } from './features';
import { Layout } from './Layout';
import { Login } from './Login';

const routes = features
  .flatMap((feature) => feature.routes)
  .map((route) => ({ ...route, Page: lazy(route.page) }));

function routesWhere(bare: boolean): ReactNode {
  return routes
    .filter((route) => Boolean(route.bare) === bare)
    .map((route) => <Route key={route.path} path={route.path} element={<route.Page />} />);
}

function NotFound(): ReactNode {
  return (
    <Page title="No such page">
      <Empty icon={Compass} title="There is nothing at this address">
        <Link to="/">See what is happening now</Link>
      </Empty>
    </Page>
  );
}

function Console(): ReactNode {
  const offline = useLiveUpdates();
  const pages = (
    <Routes>
      <Route element={<Layout offline={offline} bare />}>{routesWhere(true)}</Route>
      <Route element={<Layout offline={offline} />}>
        {routesWhere(false)}
        <Route path="*" element={<NotFound />} />
      </Route>
    </Routes>
  );
  return features.reduce<ReactNode>(
    (children, { name, Provider }) => (Provider ? <Provider key={name}>{children}</Provider> : children),
    pages,
  );
}

export function App({ linkProblem }: { linkProblem?: string }): ReactNode {
  return (
    <Loaded query={useSessionQuery()}>
      {(session) =>
        session ? (
          <SessionContext value={session}>
            <Console />
            <Toasts />
          </SessionContext>
        ) : (
          <Login problem={linkProblem} />
        )
      }
    </Loaded>
  );
}

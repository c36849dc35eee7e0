import { Compass } from 'lucide-react';
import { lazy, type ReactNode } from 'react';
import { Link, Route, Routes } from 'react-router';
import { useLiveUpdates } from '../api/live';
import { SessionContext, useSessionQuery } from '../api/session';
import { Page } from '../components/Page';
import { RightForContext } from '../components/PageLink';
import { Empty, Loaded } from '../components/states';
import { Toasts } from '../components/Toasts';
import { useLeaveWarning } from '../lib/unsaved';
import { features, rightFor, routes } from './features';
import { Layout } from './Layout';
import { Login } from './Login';
import { Restricted } from './Restricted';

const pageRoutes = routes.map(({ path, right, bare, page }) => {
  const Content = lazy(page);
  const element = (
    <Restricted right={right}>
      <Content />
    </Restricted>
  );
  return { bare, route: <Route key={path} path={path} element={element} /> };
});

function routesWhere(bare: boolean): ReactNode {
  return pageRoutes.filter((page) => Boolean(page.bare) === bare).map(({ route }) => route);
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
  useLeaveWarning();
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
            <RightForContext value={rightFor}>
              <Console />
            </RightForContext>
            <Toasts />
          </SessionContext>
        ) : (
          <Login problem={linkProblem} />
        )
      }
    </Loaded>
  );
}

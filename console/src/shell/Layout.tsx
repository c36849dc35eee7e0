import { Menu, X } from 'lucide-react';
import {
  Component,
  type PropsWithChildren,
  type ReactNode,
  Suspense,
  useEffect,
  useRef,
  useState,
} from 'react';
import { Link, Outlet, useLocation } from 'react-router';
import { Button } from '../components/Button';
import { Loading, Notice } from '../components/states';
import { features } from './features';
import logo from './logo.svg';
import { Navigation } from './Navigation';

/** Keeps the rest of the console on screen when a page throws, or when an upgrade has removed the page's file. */
class Boundary extends Component<PropsWithChildren, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error): { error: Error } {
    return { error };
  }

  override render(): ReactNode {
    if (!this.state.error) return this.props.children;
    return (
      <div className="page">
        <Notice tone="bad" action={<Button onClick={() => location.reload()}>Reload</Button>}>
          This could not be shown: {this.state.error.message}
        </Notice>
      </div>
    );
  }
}

function Sidebar(): ReactNode {
  const { key } = useLocation();
  // On a phone the menu stays open only until the next navigation.
  const [openedAt, setOpenedAt] = useState<string>();
  const open = openedAt === key;
  return (
    <header className="sidebar" data-open={open}>
      <a className="skip" href="#main">
        Skip to the page
      </a>
      <div className="sidebar-head">
        <Link to="/" className="brand">
          <img src={logo} alt="" /> Nocturne
        </Link>
        <Button
          variant="quiet"
          icon={open ? X : Menu}
          aria-label="Menu"
          aria-expanded={open}
          onClick={() => setOpenedAt(open ? undefined : key)}
        />
      </div>
      <Navigation onNavigate={() => setOpenedAt(undefined)} />
    </header>
  );
}

function Panels(): ReactNode {
  return features.map(
    ({ name, Panel }) =>
      Panel && (
        <Boundary key={name}>
          <Suspense>
            <Panel />
          </Suspense>
        </Boundary>
      ),
  );
}

export function Layout({ offline, bare }: { offline: boolean; bare?: boolean }): ReactNode {
  const { pathname } = useLocation();
  const main = useRef<HTMLElement>(null);
  // A new page takes the focus, so that the keyboard and a screen reader start there.
  useEffect(() => {
    if (pathname && !main.current?.contains(document.activeElement)) main.current?.focus();
  }, [pathname]);

  return (
    <div className="shell">
      {!bare && <Sidebar />}
      <main id="main" key={pathname} ref={main} tabIndex={-1}>
        {offline && (
          <p className="offline" role="alert">
            The connection to Nocturne is lost, so this page may be out of date. Trying again…
          </p>
        )}
        <Boundary>
          <Suspense fallback={<Loading />}>
            <Outlet />
          </Suspense>
        </Boundary>
      </main>
      {!bare && <Panels />}
    </div>
  );
}

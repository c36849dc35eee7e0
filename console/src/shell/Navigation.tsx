import { LogOut, Monitor, Moon, Sun } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Link, useLocation } from 'react-router';
import { logOut, useSession } from '../api/session';
import { ActionButton } from '../components/ActionButton';
import { Button } from '../components/Button';
import { useMayOpen } from '../components/PageLink';
import { mayDiscardAll } from '../lib/unsaved';
import type { NavEntry } from './feature';
import { features, navEntries } from './features';
import { Shortcuts } from './Shortcuts';
import { SECTIONS } from './sections';
import { applyTheme, savedTheme, THEMES } from './theme';

const THEME_ICONS = { system: Monitor, light: Sun, dark: Moon };

function ThemeSwitch(): ReactNode {
  const [theme, setTheme] = useState(savedTheme);
  const next = THEMES[(THEMES.indexOf(theme) + 1) % THEMES.length] ?? 'system';
  const change = (): void => {
    applyTheme(next);
    setTheme(next);
  };
  return (
    <Button
      variant="quiet"
      icon={THEME_ICONS[theme]}
      aria-label={`Theme: ${theme}. Switch to ${next}`}
      repeats
      onClick={change}
    />
  );
}

/** The entry with the longest path that the address lies under. */
function currentEntry(entries: NavEntry[], pathname: string): NavEntry | undefined {
  return entries
    .flatMap((entry) => [entry.to, ...(entry.covers ?? [])].map((path) => ({ entry, path })))
    .filter(({ path }) => pathname === path || pathname.startsWith(`${path}/`))
    .sort((a, b) => b.path.length - a.path.length)[0]?.entry;
}

interface SectionProps {
  section: (typeof SECTIONS)[number];
  entries: NavEntry[];
  current?: NavEntry;
  onNavigate(): void;
}

/** A link to the section's first page. Its pages are listed below it while one of them is open, and always on a phone. */
function Section({ section, entries, current, onNavigate }: SectionProps): ReactNode {
  const [first] = entries;
  if (!first) return null;
  const listsPages = entries.length > 1 || first.label !== section.label;
  const link = (entry: NavEntry, content: ReactNode, isCurrent: boolean): ReactNode => (
    <Link to={entry.to} aria-current={isCurrent ? 'page' : undefined} onClick={onNavigate}>
      {content}
    </Link>
  );
  const heading = (
    <>
      <section.icon />
      <span className="grow">{section.label}</span>
      {entries.map(({ to, Extra }) => Extra && <Extra key={to} />)}
    </>
  );
  return (
    <li data-open={current?.section === section.name}>
      {link(first, heading, !listsPages && first === current)}
      {listsPages && (
        <ul>
          {entries.map((entry) => (
            <li key={entry.to}>{link(entry, entry.label, entry === current)}</li>
          ))}
        </ul>
      )}
    </li>
  );
}

export function Navigation({ onNavigate }: { onNavigate(): void }): ReactNode {
  const mayOpen = useMayOpen();
  const entries = navEntries.filter(({ to }) => mayOpen(to));
  const current = currentEntry(entries, useLocation().pathname);
  return (
    <div className="sidebar-body">
      <nav aria-label="Main">
        <ul>
          {SECTIONS.map((section) => (
            <Section
              key={section.name}
              section={section}
              entries={entries.filter((entry) => entry.section === section.name)}
              current={current}
              onNavigate={onNavigate}
            />
          ))}
        </ul>
      </nav>
      {features.map(({ name, Status }) => Status && <Status key={name} />)}
      <div className="sidebar-foot">
        <Link className="grow clip" to="/account" title="Your account" onClick={onNavigate}>
          {useSession().userName}
        </Link>
        <Shortcuts entries={entries} />
        <ThemeSwitch />
        <ActionButton
          variant="quiet"
          icon={LogOut}
          aria-label="Log out"
          action={async () => mayDiscardAll() && logOut()}
        />
      </div>
    </div>
  );
}

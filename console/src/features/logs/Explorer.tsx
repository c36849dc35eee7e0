import { useQueryClient } from '@tanstack/react-query';
import { RefreshCw } from 'lucide-react';
import type { ReactNode } from 'react';
import { useApi } from '../../api/queries';
import { Button } from '../../components/Button';
import { Filter } from '../../components/filters';
import { useParam } from '../../lib/url';
import { Lines } from './Lines';
import { Patterns } from './Patterns';
import { PeriodFilter } from './PeriodFilter';
import { usePeriod } from './period';
import { Volume } from './Volume';
import './logs.css';
import { SearchFilter } from '../../components/SearchFilter';

const LOGS = [
  { value: 'syslog', label: 'Syslog' },
  { value: 'snmp-traps', label: 'SNMP traps' },
  { value: 'windows-events', label: 'Windows events' },
  { value: 'other', label: 'Other' },
  { value: 'events', label: "Nocturne's events" },
];
const LEVELS = ['critical', 'error', 'warning', 'notice', 'info'];
const VIEWS = [{ value: 'patterns', label: 'Patterns' }];

/** The logs of one object and all below it, or of everything. `children` are further filters. */
export function Explorer({ objectId, children }: { objectId?: number; children?: ReactNode }): ReactNode {
  const [text, setText] = useParam('text');
  const [log, setLog] = useParam('log');
  const [period, setPeriod] = usePeriod();
  const [minSeverity, setMinSeverity] = useParam('minSeverity');
  const [view, setView] = useParam('view');
  const queries = useQueryClient();
  const filter = { object: objectId, text, log, minSeverity, ...period };
  // Its error is not shown, because the list below shows the same one.
  const { data: statistics } = useApi('get-log-statistics', filter);
  return (
    <>
      <div className="row filters">
        <SearchFilter label="Text" placeholder="bgp down -debug" value={text} onChange={setText} />
        <Filter label="Log" any="All received" options={LOGS} value={log} onChange={setLog} />
        <PeriodFilter period={period} times={statistics} onChange={setPeriod} />
        <Filter label="At least" options={LEVELS} value={minSeverity} onChange={setMinSeverity} />
        <Filter label="Show" any="Lines" options={VIEWS} value={view} onChange={setView} />
        {children}
        <Button icon={RefreshCw} aria-label="Refresh" onClick={() => queries.invalidateQueries()} />
      </div>
      {statistics && <Volume statistics={statistics} onZoom={setPeriod} />}
      {view === 'patterns' ? (
        <Patterns filter={filter} />
      ) : (
        <Lines key={JSON.stringify(filter)} filter={filter} />
      )}
    </>
  );
}

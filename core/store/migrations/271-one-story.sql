-- The alarms that a run is about. They are copied from its task, which its owner may delete.
alter table runs add alarm_ids integer[] not null default '{}';
create index on runs using gin (alarm_ids) where alarm_ids <> '{}';
update runs set alarm_ids = array(select alarm_id from incident_alarms where incident_id = analyses.incident_id)
from analyses where analyses.run_id = runs.id;

-- The proposals of one reply are decided together. This is the id of the first, and null if there is only one.
alter table approvals add group_id integer;
create index on approvals (group_id) where group_id is not null;
create index on approvals using gin (alarm_ids) where alarm_ids <> '{}';
create index on approvals (created_at);
-- The same call may now be pending in two groups.
drop index approvals_fingerprint_idx;
create index on approvals (fingerprint) where proposal;

-- The proposal that an operator's call opened or joined.
alter table calls add proposal_id integer;
create index on calls (proposal_id) where proposal_id is not null;
update calls set proposal_id = (
  select min(id) from approvals
  where proposal and fingerprint = calls.fingerprint and calls.settled_at <= coalesce(decided_at, 'infinity'))
where status = 'proposed';
drop index calls_fingerprint_idx;

create index on observation_reports (time);

-- Why the operator starts its next iteration at once.
alter table operators add woken_by text check (woken_by in ('decision', 'user'));

-- An alarm opened it, and no event rule has given it a title since.
alter table incidents add from_alarm boolean not null default false;
create index on incidents (id) where active;
create index on incident_activity (id) where type = 'alarms-unlinked';

call ask_admins('Incidents.Automatic', 'false');
create index on neighbours (port_key);

-- What one channel has been told about a fault, or about a storm of them. It is deleted with its last notice.
create table pages (
  id integer generated always as identity primary key,
  -- The receiver knows the page by this key. Unlike the id, it is not used again after a restore.
  key uuid not null default gen_random_uuid(),
  -- Null for the inboxes.
  channel_id integer references channels on delete cascade,
  kind text not null check (kind in ('alarm', 'observation', 'incident', 'approval', 'watch')),
  -- The rows of that kind that it has reported: [{id, severity, ended}].
  items jsonb not null,
  acknowledged boolean not null default false,
  told_at timestamptz not null,
  grew_at timestamptz not null
);

create table escalation_policies (
  object_id integer primary key references objects on delete cascade,
  -- [{afterMinutes, principalIds, channelId}]
  steps jsonb not null,
  -- What was already waiting is timed from here, so that a new policy does not take all its steps at once.
  created_at timestamptz not null default now()
);

-- How far a policy has escalated an incident or an approval.
create table escalations (
  policy_id integer not null references escalation_policies on delete cascade,
  incident_id integer references incidents on delete cascade,
  approval_id integer references approvals on delete cascade,
  after_minutes integer not null,
  taken_at timestamptz not null,
  check (num_nonnulls(incident_id, approval_id) = 1)
);
create unique index on escalations (policy_id, coalesce(incident_id, 0), coalesce(approval_id, 0));
create index on escalations (incident_id);
create index on escalations (approval_id);

call ask_admins('Paging.Enabled', 'false');

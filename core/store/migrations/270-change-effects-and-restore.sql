-- What differed between the node's snapshots from before and after the change. Null if they could not be compared.
alter table change_nodes add column also_changed text[];

-- The secrets that a node's backups hold as placeholders, so that a change can go back to one of them.
create table node_secrets (
  node_id integer not null references objects on delete cascade,
  placeholder text not null,
  -- Sealed.
  secret bytea not null,
  seen_at timestamptz not null default now(),
  primary key (node_id, placeholder)
);

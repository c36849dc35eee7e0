create table host_keys (
  id integer generated always as identity primary key,
  -- `address:port`, then the jump hosts: two sites may use the same private address.
  endpoint text not null unique,
  type text not null,
  fingerprint text not null,
  pinned_at timestamptz not null default now()
);

-- An account is a keyed hash of a user name and its secret: many credentials may hold the same login.
-- A row says when a node last accepted it in a trial. A refusal deletes the row.
create table account_proofs (
  account text not null,
  stage text not null check (stage in ('login', 'enable', 'sudo')),
  proven_at timestamptz not null default now(),
  primary key (account, stage)
);

create table account_refusals (
  account text not null,
  stage text not null check (stage in ('login', 'enable', 'sudo')),
  node_id integer not null references objects on delete cascade,
  -- A node whose address was corrected may be tried again at once.
  endpoint text not null,
  -- The row counts only until this credential is edited.
  credential_id integer not null references credentials on delete cascade,
  credential_version text not null,
  refused_at timestamptz not null default now(),
  -- Set on the refusals that together suspended the account, for their stage.
  suspended_at timestamptz,
  primary key (account, stage, node_id)
);

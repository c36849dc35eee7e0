alter table tokens
  -- The API token that made this one. Null if a login session made it.
  add column parent_id integer references tokens on delete set null,
  add column rotated_at timestamptz,
  -- It came back with a backup and may have been revoked since. It is refused until an admin confirms it.
  add column suspended boolean not null default false;
create index on tokens (parent_id) where parent_id is not null;

-- The API token that started the work, or gave the approval. Revoking that token holds or withdraws it.
alter table runs add column token_id integer references tokens on delete set null;
alter table tasks add column token_id integer references tokens on delete set null;
alter table operators add column token_id integer references tokens on delete set null;
alter table agents add column token_id integer references tokens on delete set null;
alter table server_actions add column token_id integer references tokens on delete set null;
alter table approvals
  add column decider_token_id integer references tokens on delete set null,
  add column first_approver_token_id integer references tokens on delete set null;
create index on runs (token_id) where token_id is not null;
create index on tasks (token_id) where token_id is not null;
create index on approvals (decider_token_id) where decider_token_id is not null;
create index on approvals (first_approver_token_id) where first_approver_token_id is not null;

alter table holds
  -- Why the work is held, as a sentence. Null if a restore held it.
  add column reason text,
  -- These three are held by disabling them.
  add column operator_id integer unique references operators on delete cascade,
  add column agent_id integer unique references agents on delete cascade,
  add column action_id integer unique references server_actions on delete cascade,
  drop constraint holds_check,
  add check (num_nonnulls(run_id, task_id, operator_id, agent_id, action_id) = 1);

-- Enabling one of them ends its hold, whichever route or function does it.
create function end_hold() returns trigger language plpgsql as $$
begin
  execute format('delete from holds where %I = $1', tg_argv[0]) using new.id;
  return null;
end $$;
create trigger end_hold after update of enabled on operators
  for each row when (new.enabled and not old.enabled) execute function end_hold('operator_id');
create trigger end_hold after update of enabled on agents
  for each row when (new.enabled and not old.enabled) execute function end_hold('agent_id');
create trigger end_hold after update of enabled on server_actions
  for each row when (new.enabled and not old.enabled) execute function end_hold('action_id');

-- The users, tokens and rights of the database that a restore replaced. They are applied and cleared before anything starts.
alter table restores add column replaced_access jsonb;

-- Of two passwords, a restore keeps the later one.
alter table principals add column password_changed_at timestamptz;

-- A restore held the work, whether or not a revocation did too.
alter table holds add column restored boolean not null default true;

-- Operators that are bound to a container run as an account of their own, which can read that container only.
alter table principals
  drop constraint principals_kind_check,
  add check (kind in ('user', 'group', 'operator'));

alter table operators
  add container_id integer references objects,
  add account_id integer not null default 1 references principals;
create index on operators (container_id) where container_id is not null;

-- Tasks that were stored before colleagues could see any stay private.
alter table tasks
  add private boolean not null default true,
  -- The system rights that its calls needed. A colleague needs them too, to read the results.
  add rights_used text[] not null default '{}';
alter table tasks alter private set default false;

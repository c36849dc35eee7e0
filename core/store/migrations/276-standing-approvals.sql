-- A standing approval covers later calls too, for as long as this is set.
alter table approvals add column standing boolean not null default false;

-- It has no foreign key: a call whose standing approval is gone must be refused, not treated as an ordinary call.
alter table calls add column standing_approval_id integer;

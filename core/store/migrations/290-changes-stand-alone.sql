-- An approved change runs in a task of its own. This is the call that submitted it, while that waits for the result.
alter table changes add column waiting_call_id integer references calls on delete set null;
create index on changes (waiting_call_id) where waiting_call_id is not null;

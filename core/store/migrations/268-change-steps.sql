-- The nodes that a plan's checks name. A reader of the change must be allowed to see them too.
alter table changes add column checked_node_ids integer[] not null default '{}';

-- Each edit of a draft raises the revision, so that a save from an older copy can be refused.
alter table changes add column revision integer not null default 1;
alter table changes add column editor_id integer references principals;

-- In a change with steps: the node could not be rolled back in its turn, so the earlier steps go first.
alter table change_nodes add column postponed boolean not null default false;

-- The lines of one block that are alike. A count adds up these rows, and a search learns from them which lines to read.
create table log_groups (
  -- Its first line.
  id bigint primary key,
  earliest timestamptz not null,
  latest timestamptz not null,
  count integer not null,
  -- These are the same in all its lines.
  pattern integer not null,
  severity smallint,
  log text not null,
  facility text,
  app text,
  code text,
  -- The node of all its lines, if they have the same one.
  object_id integer,
  -- What all its lines say. A line feed stands wherever they differ.
  shared_text text not null,
  -- The distinct runs of four or more letters in its lines, in lower case. It rules out most groups at little cost.
  letters text not null,
  -- How many lines each source has. The three arrays go together.
  object_ids integer[] not null,
  hosts text[] not null,
  counts smallint[] not null,
  -- Each line's id, less the id of the first.
  places smallint[] not null,
  -- Each line's other words, in lower case. features/logs/own-words.ts has the format.
  own_words text not null
) partition by range (id);
-- Decompressing would take longer than reading.
alter table log_groups alter own_words set storage external, alter object_ids set storage external,
  alter counts set storage external, alter places set storage external, alter hosts set storage external;

-- The groups take the place of a block's words. Dropping a column frees no space, so the blocks are written again.
create temporary table kept_blocks on commit drop as
  select first_id, last_id, earliest, latest, worst, logs, object_ids from log_blocks;
truncate log_blocks;
alter table log_blocks drop words, add is_grouped boolean not null default false;
insert into log_blocks select * from kept_blocks;
-- Upkeep makes the groups of these blocks. Until then, a query reads all their lines.
create index on log_blocks (first_id) where not is_grouped;

do $$
declare
  segment bigint;
begin
  for segment in select id from log_segments loop
    execute format(
      'create table log_groups_%s partition of log_groups for values from (%s) to (%s)',
      segment, segment * 10000000, (segment + 1) * 10000000);
  end loop;
end $$;

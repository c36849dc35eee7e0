-- Alerts are matched only to nodes. Working out the stems of each interface slowed a first discovery.
drop index objects_host_stems_idx;
create index on objects using gin (host_stems(name, aliases, address)) with (fastupdate = off) where class = 'node';

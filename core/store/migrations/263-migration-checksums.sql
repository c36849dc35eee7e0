-- The SHA-256 of the file that was applied. It is null until the next start fills it in.
alter table migrations add column checksum text;

-- The name of the folder in which a write runs on a Linux host. It is cleared once the write is collected or given up.
alter table ledger add column job text;
-- When people were told that the write is taking long.
alter table ledger add column reported_at timestamptz;

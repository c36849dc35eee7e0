-- From this time on, a worker that was given up for dead may type no more of this write.
alter table ledger add fenced_at timestamptz;

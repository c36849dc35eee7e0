-- Secrets that were replaced or deleted. A device's logs and old configurations may still show them,
-- so redaction goes on hiding them. Nothing logs in with them.
create table retired_secrets (
  id integer generated always as identity primary key,
  -- Sealed JSON, copied from the row that held it.
  secret bytea not null,
  retired_at timestamptz not null default now()
);

-- A trigger also sees the rows that go when their node is deleted.
create function retire_secret() returns trigger language plpgsql as $$
begin
  if length(old.secret) > 0 and old.secret is distinct from new.secret then
    insert into retired_secrets (secret) values (old.secret);
  end if;
  return null;
end $$;

create trigger retire_secret after update of secret or delete on credentials
  for each row execute function retire_secret();
create trigger retire_secret after update of secret or delete on snmp_logins
  for each row execute function retire_secret();
create trigger retire_secret after update of secret or delete on trap_credentials
  for each row execute function retire_secret();
create trigger retire_secret after update of secret or delete on sources
  for each row execute function retire_secret();
create trigger retire_secret after update of secret or delete on mcp_servers
  for each row execute function retire_secret();

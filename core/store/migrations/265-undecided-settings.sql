-- An undecided setting keeps the behaviour from before an upgrade, until an admin answers its question.
alter table settings add column undecided boolean not null default false;

-- Does nothing on a new installation, which applies all of its migrations in one transaction.
create procedure ask_admins(setting text, value_until_answered jsonb) language sql as $$
  insert into settings (name, value, undecided)
  select setting, value_until_answered, true where exists (select from migrations where applied_at < now())
  on conflict do nothing
$$;

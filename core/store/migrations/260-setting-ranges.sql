-- These settings had no upper limit, and a large enough value broke the code that obeys it.
update settings set value = to_jsonb(limits.maximum)
from (values
  ('Audit.Retention', 36500),
  ('AI.RunRetention', 36500),
  ('AI.MaxOutageWait', 315360000),
  ('AI.MaxRunTime', 315360000),
  ('AI.MaxRunTokens', 1000000000),
  ('AI.MaxConversationMessages', 1000000000),
  ('AI.MaxTaskIterations', 1000000000)
) as limits (name, maximum)
where settings.name = limits.name and value > to_jsonb(limits.maximum);

-- A run keeps the limits that it began with.
update runs set limits = jsonb_set(limits::jsonb, '{outageSeconds}', '315360000')::json
where (limits ->> 'outageSeconds')::numeric > 315360000;

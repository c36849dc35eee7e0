import { changePolicy } from '../../engine/gate/change-policy';
import { parseInput } from '../../engine/gate/checks';

test.each([
  [{ cron: '0 2', minutes: 5 }, /cron: It needs five fields/],
  [{ cron: '0 25 * * *', minutes: 5 }, /cron: .*25/],
  [{ cron: '0 2 * * *', minutes: 5, timezone: 'Mars' }, /timezone: It must be an IANA name/],
  [{ cron: '0 2 * * *' }, /minutes: /],
  [{ from: 'soon', until: '2030-01-01T00:00:00Z' }, /from: /],
  [{ from: '2030-01-02T00:00:00Z', until: '2030-01-01T00:00:00Z' }, /It must end after it begins/],
  [{ from: '2030-01-02T00:00:00Z', cron: '0 2 * * *' }, /either from and until, or cron/],
  [{}, /either from and until, or cron/],
])('the refusal of the freeze %j names its cause', (freeze, cause) => {
  expect(() => parseInput(changePolicy, { freezes: [{ name: 'x', ...freeze }] })).toThrow(cause);
});

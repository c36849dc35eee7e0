import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { checkTemplate, renderCommand } from '../../features/scripts/templates';

const withText = (template) => ({ template, parameters: [{ name: 'x', type: 'text' }] });
const hostile = fc.string({
  unit: fc.constantFrom(...`'"\\$\`;|&<>(){}*?~#! aé=`, '{{x}}', '$&', '$(id)'),
  minLength: 1,
});

test('a real shell reads any text as exactly one argument', () => {
  const values = fc.sample(hostile, { seed: 7, numRuns: 300 });
  const script = values
    .map((x) => renderCommand(withText("printf '<%s>\\n' {{x}}"), { x }, 'linux'))
    .join('\n');
  expect(execFileSync('sh', ['-c', script], { encoding: 'utf8' })).toBe(
    values.map((x) => `<${x}>\n`).join(''),
  );
});

test.each(['ios', 'junos', 'routeros', null])('on %s a value is one plain word', (platform) => {
  const render = (x) => renderCommand(withText('show interfaces {{x}}'), { x }, platform);
  expect(render('ge-0/0/1.0')).toBe('show interfaces ge-0/0/1.0');
  for (const x of ['a b', 'a|b', 'a;b', 'a?', 'a\nreload', 'a\n', '[a]', '$a', 'a=b', '"a"'])
    expect(() => render(x)).toThrow(/^x: /);
});

describe('typed parameters', () => {
  const tool = {
    template: 'probe {{host}} -c {{count}} {{mode}} {{note}}',
    parameters: [
      { name: 'host', type: 'address' },
      { name: 'count', type: 'integer', max: 10, default: 3 },
      { name: 'mode', type: 'choice', choices: ['fast', 'slow'], default: 'fast' },
      { name: 'note', type: 'text', default: 'a b' },
    ],
  };

  test('defaults fill what is left out', () => {
    expect(renderCommand(tool, { host: '::1' }, 'linux')).toBe("probe ::1 -c 3 fast 'a b'");
  });

  test.each([
    [{ host: undefined }, 'host:'],
    [{ host: '-f' }, 'host:'],
    [{ count: 11 }, 'count:'],
    [{ count: -1 }, 'count:'],
    [{ mode: 'other' }, 'mode:'],
    [{ note: '--delete' }, 'note: It must not begin with a dash'],
    [{ note: 'a\rb' }, 'note: It must be one line'],
    [{ extra: 1 }, 'extra'],
  ])('%j is refused', (values, reason) => {
    expect(() => renderCommand(tool, { host: 'localhost', ...values }, 'linux')).toThrow(reason);
  });
});

test.each([
  'echo "{{x}}"',
  "echo 'a {{x}}'",
  'echo \\{{x}}',
  'echo $(( {{x}} ))',
  'echo `cat {{x}}`',
  '[[ {{x}} -eq 1 ]]',
  'cat <<END\na {{x}}\nEND',
  '{{x}} --help',
  'uptime; {{x}}',
  'sh -c {{x}}',
  'sudo {{x}}',
  'timeout 5 {{x}}',
  'sudo bash -c {{x}}',
  'eval echo {{x}}',
  'echo {{y}} {{x}}',
  'uptime',
])('the template %j is refused', (template) => {
  expect(() => checkTemplate(withText(template))).toThrow(/\{\{[xy]\}\}/);
});

test.each([
  'grep -F {{x}} /var/log/syslog | tail',
  'journalctl --grep={{x}}',
  "docker ps --format '{{.Names}}' | grep {{x}}",
])('the template %j is accepted', (template) =>
  expect(() => checkTemplate(withText(template))).not.toThrow(),
);

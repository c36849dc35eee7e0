import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createRegistry } from '../../features';
import { eventually } from '../support/eventually';
import { type Nocturne, startNocturne } from '../support/nocturne';
import { cached, fromPyPI, INSTALL_MS, run } from './install';
import { startOllama } from './model-servers';

// Too slow for CI. docs/accuracy.md has the command.
const RUNS = Number(process.env.NOCTURNE_MODEL_RUNS ?? 20);
const RUN_MS = 20 * 60_000;
const MODEL = 'HuggingFaceTB/SmolLM2-1.7B-Instruct';
const NODE = 'web-1';
const PROMPT = `Run the command "df -h /" on the node ${NODE} with execute-ssh-command. Then say how full the disk is, in percent.`;

/** The model's own template has no tools. This one shows them, and reads calls, in the form that it was trained on. */
const TEMPLATE = `<|im_start|>system
{{ .System }}

You can call these tools:
<tools>[{{ range $index, $tool := .Tools }}{{ if $index }}, {{ end }}{{ json $tool }}{{ end }}]</tools>

To call a tool, answer only in this form:
<tool_call>[{"name": "tool-name", "arguments": {"argument": "value"}}]</tool_call><|im_end|>
{{ range .Messages }}{{ if eq .Role "assistant" }}<|im_start|>assistant
{{ .Content }}{{ if .ToolCalls }}<tool_call>[{{ range .ToolCalls }}{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}{{ end }}]</tool_call>{{ end }}<|im_end|>
{{ else if eq .Role "tool" }}<|im_start|>user
The tool returned:
{{ .Content }}<|im_end|>
{{ else if eq .Role "user" }}<|im_start|>user
{{ .Content }}<|im_end|>
{{ end }}{{ end }}<|im_start|>assistant
`;

const home = mkdtempSync(join(tmpdir(), 'nocturne-ollama-'));
let ollama: Awaited<ReturnType<typeof startOllama>>;
let nocturne: Nocturne;

beforeAll(async () => {
  const hf = join(await fromPyPI('huggingface', ['huggingface_hub==2.9.0']), 'hf');
  const files = ['config.json', 'tokenizer.json', 'tokenizer_config.json', 'model.safetensors'];
  const weights = await cached('small-model', [MODEL], (folder) =>
    run(hf, ['download', MODEL, ...files, '--local-dir', folder]),
  );
  ollama = await startOllama(home);
  const modelfile = `FROM ${weights}\nTEMPLATE """${TEMPLATE}"""\nPARAMETER num_predict 300\nPARAMETER stop <|im_end|>`;
  await ollama.create('small', modelfile, '--quantize', 'q8_0');
  const keys = `Type = ollama\nURL = ${ollama.url}\nModel = small\nContextSize = 8192\nTemperature = 0.2\nTimeout = 1200`;
  nocturne = await startNocturne({ config: () => `[AI/Provider/small]\n${keys}` });
}, INSTALL_MS);

afterAll(async () => {
  await Promise.all([nocturne?.stop(), ollama?.close()]);
  rmSync(home, { recursive: true, force: true });
});

test(
  'a task makes a call on a node, reads the result and ends',
  async () => {
    const { admin, ok } = nocturne;
    const { host, server } = await nocturne.addHost(NODE);
    host.fillDisk();
    await ok(admin.put('/v1/settings/AI.MaxBackgroundIterations', { value: 6 }));
    // With all 23 of a task's tools, this model makes no call that Ollama can read.
    const { functions, skills } = createRegistry();
    const others = functions.filter(
      ({ name, bookkeeping }) => name !== 'execute-ssh-command' && !bookkeeping,
    );
    const basics = others.filter((one) => !skills.some((skill) => skill.functions.includes(one)));
    const disabled = [...basics, ...skills.filter(({ name }) => name !== 'ssh')].map(({ name }) => name);
    await ok(admin.put('/v1/settings/AI.Disabled', { value: [...disabled, 'execute-fleet-command'] }));

    const counts = { called: 0, read: 0, completed: 0, allThree: 0 };
    for (let round = 1; round <= RUNS; round++) {
      const before = server.commands.length;
      const { id } = await ok(admin.post('/v1/tasks', { prompt: PROMPT }));
      const task = await eventually(async () => {
        const now = await ok(admin.get(`/v1/tasks/${id}`));
        const isOver = now.runs.length > 0 && (now.state !== 'running' || now.runs.at(-1).endedAt);
        return isOver && now;
      }, RUN_MS);
      const called = server.commands.slice(before).some((command) => command.includes('df -h'));
      const read = called && /\b100\b/.test(task.explanation ?? '');
      const completed = task.state === 'completed';
      for (const [name, isMet] of Object.entries({ called, read, completed, allThree: read && completed }))
        counts[name] += Number(isMet);
      process.stderr.write(`${round}: ${task.state}, ${JSON.stringify(task.explanation)}\n`);
      if (!completed) await admin.post(`/v1/tasks/${id}/cancel`);
    }
    process.stderr.write(`Of ${RUNS} runs: ${JSON.stringify(counts)}\n`);
    expect(counts.called).toBeGreaterThan(0);
  },
  RUNS * RUN_MS,
);

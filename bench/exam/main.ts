import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import pLimit from 'p-limit';
import { z } from 'zod';
import { describeCase, describeTotals, keepTranscript } from '../../cli/exam/report';
import { withModel } from '../../cli/exam/with-model';
import { type CasePlan, planCases } from '../../lab/exam/cases';
import { whyNoExam } from '../../lab/exam/network';
import { type Candidate, type CaseResult, runCases } from '../../lab/exam/run';
import { SIZES, type Size } from '../../lab/exam/topology';
import type { LabModel } from '../../lab/model';
import { scratchFolder, withCleanUp } from '../support/clean-up';
import { holmes, installHolmes } from './holmes';
import { Conversation, startRelay } from './relay';

const A_DAY = 86_400;
const list = z.string().transform((text) => text.split(','));
const count = z.coerce.number().int().positive();

const optionsSchema = z.object({
  out: z.string(),
  size: z.enum(Object.keys(SIZES) as Size[]).default('medium'),
  seed: z.string().default('1'),
  cases: count.default(20),
  kinds: list.optional(),
  modes: list.pipe(z.array(z.enum(['full', 'plain', 'holmes']))).default(['full', 'plain']),
  parallel: count.default(4),
  port: count.default(0),
});
type Options = z.output<typeof optionsSchema>;
type Mode = Options['modes'][number];

function readOptions(): Options {
  const options = Object.fromEntries(
    Object.keys(optionsSchema.shape).map((name) => [name, { type: 'string' as const }]),
  );
  return optionsSchema.parse(parseArgs({ options }).values);
}

function candidateFor(mode: Mode, model: LabModel, python: string): Candidate {
  if (mode === 'holmes') return holmes(python, model.url);
  const config = join(scratchFolder(), 'nocturne.conf');
  writeFileSync(config, model.configFor('chat', { Timeout: A_DAY }));
  // Several networks share this machine's cores, so their nodes answer more slowly than real ones would.
  const settings = { 'AI.MaxRunTime': A_DAY, 'Diagnosis.Deadline': 60_000 };
  return withModel({ plain: mode === 'plain', config, settings });
}

/**
 * Runs a series of exam cases in several modes, with answerers in the model's place. Each case and mode has its own
 * address, and starts when its answerer first asks. A result that is already in the folder is not run again.
 */
async function main(): Promise<void> {
  const options = readOptions();
  const { size, seed, modes } = options;
  const reason = whyNoExam();
  if (reason) throw new Error(`The exam cannot run here: ${reason}`);
  const python = modes.includes('holmes') ? await installHolmes() : '';
  const plans = planCases(options);
  const folderOf = (mode: Mode): string => join(options.out, `${size}-${seed}-${mode}`);
  const fileOf = (mode: Mode, { number }: CasePlan): string => join(folderOf(mode), `case-${number}.json`);

  const open = plans
    .flatMap((plan) => modes.map((mode) => ({ plan, mode, conversation: new Conversation() })))
    .filter(({ mode, plan }) => !existsSync(fileOf(mode, plan)));
  const relay = await startRelay(
    open.map(({ conversation }) => conversation),
    options.port,
  );
  for (const { plan, mode, conversation } of open)
    console.log(`${relay.url}/${conversation.id} ${mode} ${plan.number}`);

  const limit = pLimit(options.parallel);
  async function sit({ plan, mode, conversation }: (typeof open)[number]): Promise<void> {
    const model = await conversation.serve();
    for await (const found of runCases(size, [plan], candidateFor(mode, model, python))) {
      if ('error' in found) {
        console.log(`${mode} ${describeCase(found)}`);
        continue;
      }
      const result = { ...found, ...conversation.usage, transcript: conversation.log.join('\n\n') };
      mkdirSync(folderOf(mode), { recursive: true });
      writeFileSync(fileOf(mode, plan), JSON.stringify(result));
      keepTranscript(folderOf(mode), result);
      console.log(`${mode} ${describeCase(result)}`);
    }
    conversation.end();
    await model.close();
  }
  await Promise.all(open.map((entry) => once(entry.conversation, 'joined').then(() => limit(sit, entry))));
  relay.close();

  for (const mode of modes) {
    const files = plans.map((plan) => fileOf(mode, plan)).filter((file) => existsSync(file));
    console.log(
      `\n${mode}\n${describeTotals(files.map((file): CaseResult => JSON.parse(readFileSync(file, 'utf8'))))}`,
    );
  }
}

withCleanUp(main).catch((error: unknown) => {
  console.error(error instanceof z.ZodError ? z.prettifyError(error) : error);
  process.exit(1);
});

import type { Command } from 'commander';
import { printResult } from '../client';
import { configOption } from '../server/options';

export function define(command: Command): void {
  command
    .description('test the config, Postgres, Temporal and each provider, and say what to fix')
    .addOption(configOption())
    .option('--json', 'print JSON')
    .action(async (options: { config?: string; json?: boolean }) => {
      const { runDiagnostics } = await import('../server/doctor.js');
      const findings = await runDiagnostics(options.config || undefined, process.env);
      const lines = findings.map(
        ({ ok, subject, detail, fix }) =>
          `${ok ? 'ok  ' : 'FAIL'}  ${subject}: ${detail}${fix ? `\n      ${fix}` : ''}`,
      );
      printResult(options, findings, lines.join('\n'));
      process.exitCode = findings.every(({ ok }) => ok) ? 0 : 1;
    });
}

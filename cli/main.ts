#!/usr/bin/env node
import { Command } from 'commander';
import { messageOf } from '../core/common/errors';
import { VERSION } from '../core/common/version';
import { tidyEnvironment } from './environment';
import { findCommands } from './find-commands';

tidyEnvironment(process.env);

const program = new Command('nocturne')
  .description('The night shift for a network operations centre')
  .version(VERSION)
  .enablePositionalOptions();

// Loading only the command that was asked for keeps the client commands quick to start.
const commands = findCommands();
const asked = commands.filter(({ name }) => name === process.argv[2]);
for (const { name, define } of asked.length > 0 ? asked : commands) define(program.command(name));

program.parseAsync().catch((error: unknown) => {
  console.error(`nocturne: ${messageOf(error)}`);
  process.exit(1);
});

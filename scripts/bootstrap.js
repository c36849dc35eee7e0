// Runs before anything is installed or compiled, so it is plain JavaScript: install, then run the script
// that is named, or else build.ts.
const { execFileSync } = require('node:child_process');
const { existsSync, lstatSync } = require('node:fs');

function needsInstall() {
  // An install runs this as its last step, and a linked node_modules belongs to another checkout.
  if (['ci', 'install'].includes(process.env.npm_command)) return false;
  if (lstatSync('node_modules', { throwIfNoEntry: false })?.isSymbolicLink()) return false;
  if (!existsSync('node_modules/.package-lock.json')) return true;
  const installed = require('../node_modules/.package-lock.json').packages;
  return Object.entries(require('../package-lock.json').packages).some(
    ([path, wanted]) => path && !wanted.optional && installed[path]?.version !== wanted.version,
  );
}

if (needsInstall()) execFileSync('npm', ['ci', '--include=dev', '--no-audit'], { stdio: ['ignore', 2, 2] });

require.extensions['.ts'] = (module, file) => {
  const options = { jsc: { target: 'es2023' }, module: { type: 'commonjs' } };
  module._compile(require('@swc/core').transformFileSync(file, options).code, file);
};
require(`./${process.argv[2] ?? 'build'}.ts`);

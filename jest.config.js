/** Packages that ship only as ES modules. Node can require them; jest has to transform them. */
const esmOnly = ['@exodus/bytes', '@noble/hashes', 'unbash', 'p-limit', 'yocto-queue'];

/** @type {import('jest').Config} */
module.exports = {
  roots: ['<rootDir>/test'],
  globalSetup: '<rootDir>/test/support/global-setup.ts',
  globalTeardown: '<rootDir>/test/support/global-teardown.ts',
  // One more than the cores, since many tests wait for a timer or a restart.
  maxWorkers: Math.min(require('node:os').availableParallelism() + 1, 4),
  testSequencer: '<rootDir>/test/support/sequencer.js',
  reporters: process.env.CI ? ['default', '<rootDir>/test/support/no-skips.js'] : ['default'],
  testTimeout: 60_000,
  // TypeScript has a relative `import()` name the built file.
  moduleNameMapper: { '^(\\.{1,2}/.*)\\.js$': '$1' },
  transform: { '\\.m?[jt]s$': ['@swc/jest', { jsc: { target: 'es2023' } }] },
  transformIgnorePatterns: [`/node_modules/(?!(${esmOnly.join('|')})/)`],
};
